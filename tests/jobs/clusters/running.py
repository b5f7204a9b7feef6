"""A scheduler and workers as real processes on loopback, as a user would start them."""

import contextlib
import os
import signal
import subprocess
import sys
import time


def wait_until(condition, job=None):
    while not condition():
        assert job is None or job.poll() is None, job.communicate()[0]
        time.sleep(0.02)


def start(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, **options}
    return subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)], start_new_session=True, **options
    )


def kill(process):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Running:
    def __init__(self, folder):
        self.folder, self.file, self.processes = folder, folder / "scheduler.json", []

    def _dask(self, *arguments, **environment):
        common = "--scheduler-file", self.file, "--host", "127.0.0.1", "--no-dashboard"
        common += "--dashboard-address", "127.0.0.1:0"
        options = {
            "stdout": subprocess.DEVNULL,
            "env": os.environ | environment,
            "cwd": self.folder,
        }
        self.processes.append(start("dask", *arguments, *common, **options))
        return self.processes[-1]

    def scheduler(self):
        self.file.unlink(missing_ok=True)
        process = self._dask("scheduler", "--port", 0)
        wait_until(lambda: self.file.exists() and self.file.read_text().endswith("}"), process)
        return process

    def worker(self, **environment):
        return self._dask(
            "worker", "--nthreads", 1, "--no-nanny", "--memory-limit", 0, **environment
        )

    def render(self, source, *options):
        """Start a job into `folder/set`."""
        where = "-o", self.folder / "set", "--scheduler", self.file
        self.processes.append(start("uwgen", "render", source, *where, *options))
        return self.processes[-1]

    def under_way(self, job):
        wait_until(lambda: any(self.folder.glob("set/receipts/*.parquet")), job)

    def stop(self):
        for process in self.processes:
            kill(process)
