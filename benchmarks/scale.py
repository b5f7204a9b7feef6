"""Render many tiny samples, to show how the client's memory and the time grow with their count.

It then times tasks that do nothing, which gives the cost of a task to the client and its scheduler.

    python benchmarks/scale.py [SAMPLES...]    # 20000 200000 1000000 by default
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
from PIL import Image

from uwgen.jobs.clusters.local import Local
from uwgen.jobs.clusters.worker import Needs, build

SCENES, SIDE, TASKS = 100, 2, 2000
RECIPE = """
range = "metric"
particles = false
source = { depth_unit = "mm" }
water = { beta = [0.1, 0.5], alpha = 0, gamma = 0, veil = [0.1, 0.3], light = 1 }
"""


def write_source(folder):
    random = np.random.default_rng(0)
    for n in range(SCENES):
        colour = random.integers(0, 256, (SIDE, SIDE, 3), np.uint8)
        Image.fromarray(colour).save(folder / f"{n}_rgb.png")
        depth = random.integers(500, 5000, (SIDE, SIDE), np.uint16)
        Image.fromarray(depth).save(folder / f"{n}_depth.png")


def render(folder, samples):
    """Wall seconds, the CPU seconds of the client and of its workers, and its peak memory."""
    command = [sys.executable, "-m", "uwgen", "render", folder / "in", "-o", folder / str(samples)]
    command += ["--recipe", folder / "tiny.toml", "--variants", str(samples // SCENES)]
    command += ["--workers", "2", "--backend", "cpu"]
    start, peak, cpu = time.perf_counter(), 0, {}
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        while job.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, job.memory_info().rss)
                cpu |= {p.pid: sum(p.cpu_times()[:2]) for p in (job, *job.children())}
            time.sleep(0.1)
    if job.returncode:
        sys.exit(f"This failed: {command}")
    return time.perf_counter() - start, cpu.pop(job.pid), sum(cpu.values()), peak


def task_ms():
    with Local(2).open(Needs(build())) as pool:
        list(pool.run([SimpleNamespace(run=int)] * 50))
        start = time.process_time()
        list(pool.run([SimpleNamespace(run=int)] * TASKS))
        return 1e3 * (time.process_time() - start) / TASKS


def main(counts):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in").mkdir()
        write_source(folder / "in")
        (folder / "tiny.toml").write_text(RECIPE)
        for samples in counts:
            wall, client, workers, peak = render(folder, samples)
            print(
                f"{samples:>9,} samples: {wall:.0f} s; CPU {client:.1f} s in the client and "
                f"{workers:.1f} s in workers; client's peak memory {peak / 1e6:.0f} MB",
                flush=True,
            )
    print(f"An empty task costs the client and its scheduler {task_ms():.2f} ms of CPU.")


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [20_000, 200_000, 1_000_000])
