"""Time `uwgen render` with one worker, and reading its dataset, beside plain Zarr.

The yardstick for writing only hashes and stores the finished arrays: no decoding and no physics.

    python benchmarks/job.py SOURCE [RENDER OPTIONS]
"""

import hashlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import zarr
from timing import best_ms

import uwgen


def render(output, *options):
    """Wall seconds and peak resident bytes."""
    command = [sys.executable, "-m", "uwgen", "render", "-o", output, "--workers", "1", *options]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        while job.poll() is None:
            peak = max(peak, job.memory_info().rss)
            time.sleep(0.02)
    if job.returncode:
        sys.exit(f"This failed: {command}")
    return time.perf_counter() - start, peak


def main(options):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for output in ("warm", "one"):
            start_up, _ = render(folder / output, *options, "--limit", "1", "--variants", "1")
        seconds, peak = render(folder / "all", *options)
        dataset = uwgen.open_dataset(folder / "all")
        arrays = dict(zarr.open_group(folder / "all/data.zarr", mode="r").arrays())
        count = min(len(dataset), dataset.manifest["shard_size"])
        pixels = {key: array[:count] for key, array in arrays.items()}

        def write():
            for key, array in arrays.items():
                hashlib.sha256(pixels[key]).digest()
                like = {k: getattr(array, k) for k in ("chunks", "shards", "compressors")}
                zarr.create_array(folder / key, data=pixels[key], overwrite=True, **like)

        plain_write = best_ms(write, 3) / count
        read = best_ms(lambda: [dataset[n] for n in range(count)], 3) / count
        plain_read = (
            best_ms(lambda: [a[n] for n in range(count) for a in arrays.values()], 3) / count
        )
        size = sum(file.stat().st_size for file in (folder / "all").rglob("*")) / len(dataset)
    each = 1e3 * (seconds - start_up) / (len(dataset) - 1)
    print(f"{dataset}\none image: {start_up:.1f} s; peak memory {peak / 1e6:.0f} MB")
    print(
        f"render: {each:.2f} ms and {size / 1e3:.0f} kB a sample; plain Zarr {plain_write:.2f} ms"
    )
    print(f"read: {read:.2f} ms a sample; plain Zarr {plain_read:.2f} ms")


if __name__ == "__main__":
    main(sys.argv[1:])
