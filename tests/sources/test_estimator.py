"""The real loading code, on a Depth Anything of a few thousand random weights."""

import shutil

import numpy as np
import pytest

import uwgen
from tests import samples
from tests.sources.helpers import by_name, capture
from uwgen import UwgenError


@pytest.fixture
def model(depth_model):
    return depth_model


@pytest.fixture
def photographs(tmp_path):
    for n in range(2):
        samples.write_image(tmp_path / f"in/{n}.png", samples.picture(48, 64, n))
    return tmp_path / "in"


def test_the_models_greatest_output_is_nearest_and_the_table_says_so(
    cli, model, photographs, tmp_path
):
    from transformers import DepthAnythingForDepthEstimation, DPTImageProcessor

    options = "--depth-model", model, "--depth-range", "2:5", "--range", "metric"
    assert "is estimated" in cli("render", photographs, "-o", tmp_path / "set", *options)
    dataset = uwgen.open_dataset(tmp_path / "set")
    processor = DPTImageProcessor.from_pretrained(model)
    inputs = processor(samples.picture(48, 64, 1), return_tensors="pt")
    outputs = DepthAnythingForDepthEstimation.from_pretrained(model)(**inputs)
    (result,) = processor.post_process_depth_estimation(outputs, [(48, 64)])
    inverse = result["predicted_depth"].detach().numpy().clip(0)
    expected = 1 / np.interp(inverse, [inverse.min(), inverse.max()], [1 / 5, 1 / 2])
    np.testing.assert_allclose(dataset[1]["depth"], expected, atol=0.002)
    assert dataset.table["depth_origin"].to_pylist() == ["estimated"] * 2
    assert dataset.manifest["recipe"]["source"]["depth_model"] == "tiny"


def test_a_metric_model_keeps_its_metres(model, photographs, tmp_path):
    config = shutil.copytree(model, tmp_path / "metric") / "config.json"
    text = config.read_text().replace('"relative"', '"metric"')
    config.write_text(text.replace('"max_depth": 1', '"max_depth": 80'))
    entry = by_name(photographs, depth_model=str(config.parent))["photos/0"]
    assert 40 <= np.median(capture(entry).depth) <= 80
    assert entry.stamp != by_name(photographs, depth_model=str(model))["photos/0"].stamp


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda weights: weights.rename(weights.with_name("pytorch_model.bin")), "unpickles"),
        (lambda weights: weights.write_bytes(b"cut"), "does not load"),
        (lambda weights: weights.with_name("config.json").unlink(), "no readable config"),
    ],
)
def test_a_bad_model_is_one_message(model, photographs, tmp_path, change, message):
    change(shutil.copytree(model, tmp_path / "bad") / "model.safetensors")
    with pytest.raises(UwgenError, match=message):
        by_name(photographs, depth_model=str(tmp_path / "bad"))
