import numpy as np
import tensorstore
import xarray

import uwgen


def test_xarray_and_tensorstore_read_what_uwgen_reads(rendered):
    dataset = uwgen.open_dataset(rendered)
    ours = {name: np.stack([sample[name] for sample in dataset]) for name in dataset[0]}
    labelled = xarray.open_zarr(rendered / "data.zarr", chunks=None)
    assert len(ours) == 5
    for name, pixels in ours.items():
        place = {"driver": "file", "path": str(rendered / "data.zarr" / name)}
        stored = tensorstore.open({"driver": "zarr3", "kvstore": place}).result().read().result()
        scale = np.float32(dataset.manifest["scale_factor"]) if name == "depth" else 1
        np.testing.assert_array_equal(stored * scale, pixels)
        np.testing.assert_allclose(labelled[name].values, pixels, rtol=1e-6)
