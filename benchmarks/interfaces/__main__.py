"""Time every command and Python entry point beside its yardstick, on small and large inputs.

    python benchmarks/interfaces [SOURCE] [--only PATTERN] [--keep FOLDER]

Inputs are made from the frames of SOURCE, by default the built-in scenes. Commands run with their
default workers, and their times include start-up. Memory is the peak over all their processes.
"""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from inputs import Inputs

HERE = Path(__file__).parent
# uwgen's arguments, the script's, and the inputs that take the place of X in turn.
# {NAME} is an input, and {out} a new path.
COMMANDS = """
render {X} -o {out} --depth-unit mm | render {X} {out} | pairs-16 pairs-160 4k-8 64px-5000
render {X} -o {out} --depth-unit mm | render {X} {out} | sparse-16 sparse-160 list-16 list-160
render {X} -o {out} --depth-unit mm | render {X} {out} | yolo-16 yolo-160 coco-16 coco-160
render {X} -o {out} | render {X} {out} | nyu-16 nyu-160 zip-16 zip-160 h5-16 h5-160
render {X} -o {out} | render {X} {out} | make3d-8 make3d-80 middlebury-16 middlebury-160
render {X} -o {out} --jerlov IB | render {X} {out} | hicrd-4 hicrd-40
render --variants 20 {X} -o {out} | render {X} {out} 20 | nyu-16
preview {X} -o {out}.jpg --depth-unit mm | preview {X} {out} | pairs-16 4k-8
inspect {X} -o {out}.jpg --depth-unit mm | inspect {X} {out} | pairs-16 4k-8 64px-5000
water IB | water {out} {out} | IB
ingest {X} -o {out} | ingest {X} {out} | photos-16 photos-160 photos4k-8
verify {set:X} | verify {set:X} {out} | pairs-16 pairs-160 4k-8 64px-5000
release {set:X} -o {out} | release {set:X} {out} | pairs-16 64px-5000
reproduce {release:X} --source {X} -o {out} | render {X} {out} | pairs-16 pairs-160 64px-5000
export {set:X} -o {out} | export {set:X} {out} | pairs-16 pairs-160 4k-8 64px-5000
export --format yolo {set:X} -o {out} | export {set:X} {out} ground_truth | yolo-16 yolo-160
export --format coco {set:X} -o {out} | export {set:X} {out} ground_truth | yolo-16 yolo-160
fit {X} --scenes {nyu-160} -o {out}.toml | fit {X} {out} {nyu-160} | photos-16 photos-160
restore --method stretch {X}/raw -o {out} | stretch {X}/raw {out} | photos-16 photos-160 photos4k-8
restore --method stretch {X} -o {out} | video {X} {out} | video-16 video-160
restore --model {cwr} {X}/raw -o {out} | cwr {X}/raw {out} {cwr} | photos-16 photos4k-2
simulate {X}/raw -o {out} --model {sim} | simulate {X}/raw {out} {sim} | photos-16 photos4k-2
eval {X} -o {out} --no-fid | evaluate {X} {out} | photos-16 photos4k-2
"""
SIZES = "64px-5000 pairs-160 4k-8"
CALLS = {
    **dict.fromkeys(["scatter", "render", "underwater_batch", "underwater_each", "loader"], SIZES),
    **dict.fromkeys(["sim_step", "cwr_step"], "64px-5000 pairs-160"),
}


def measured(*command):
    """Wall seconds, peak megabytes, and what it printed."""
    with tempfile.TemporaryFile("w+") as said:
        start, peak, looked = time.perf_counter(), 0, 0
        job = psutil.Popen([sys.executable, *command], stdout=said, stderr=subprocess.STDOUT)
        while job.poll() is None:
            with suppress(psutil.Error):
                if time.perf_counter() - looked > 0.25:
                    family, looked = [job, *job.children(recursive=True)], time.perf_counter()
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.01)
        seconds = time.perf_counter() - start
        said.seek(0)
        if job.returncode:
            sys.exit(f"{said.read()}\nThis failed: {command}")
        return seconds, peak / 1e6, said.read()


def command(prefix, template, name, inputs):
    """The best of three runs, or of fewer if they are long."""
    runs = []
    while len(runs) < 3 and sum(run[0] for run in runs) < 3:
        with tempfile.TemporaryDirectory(dir=inputs.folder) as folder:

            def path(match):
                key = match[1].replace("X", name)
                return shlex.quote(f"{folder}/out" if key == "out" else str(inputs[key]))

            runs.append(measured(*prefix, *shlex.split(re.sub("{(.*?)}", path, template))))
    return min(runs)[:2]


def call(function, side, dataset):
    _, peak, said = measured(HERE / "calls.py", function, side, dataset)
    return float(said.split()[-1]), peak


def show(title, name, ours, theirs):
    cells = [f"{ours[0]:.3g}", f"{theirs[0]:.3g}", f"{theirs[0] / ours[0]:.1f}"]
    print(
        f"| `{title}` | {name} | {' | '.join(cells)} | {ours[1]:.0f} | {theirs[1]:.0f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path)
    parser.add_argument("--only", default="", help="a pattern for rows, such as 'render.*4k'")
    parser.add_argument("--keep", type=Path, help="where to keep the inputs for another run")
    options = parser.parse_args()
    print("| | Input | uwgen, s | Yardstick, s | Speed-up | uwgen, MB | Yardstick, MB |")
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(options.keep or Path(folder), options.sources)
        inputs["set:pairs-16"]  # which also compiles the kernels
        for ours, theirs, names in (line.split(" | ") for line in COMMANDS.strip().splitlines()):
            title = ours.partition(" {")[0]
            sides = (["-m", "uwgen"], ours), ([HERE / "scripts.py"], theirs)
            for name in names.split():
                if re.search(options.only, f"{title} {name}"):
                    show(title, name, *(command(*side, name, inputs) for side in sides))
        for function, names in CALLS.items():
            for name in names.split():
                if re.search(options.only, f"{function}() {name}"):
                    dataset = inputs[f"set:{name}"]
                    show(
                        f"{function}()",
                        name,
                        *(call(function, s, dataset) for s in ("uwgen", "plain")),
                    )


main()
