import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def job_options():
    """Seven shards of the `nyu` fixture."""
    return "--size", "320x240", "--variants", "40"


@pytest.fixture(scope="session")
def clean_digest(nyu, job_options, tmp_path_factory):
    command = [sys.executable, "-m", "uwgen", "render", nyu, "-o", tmp_path_factory.mktemp("clean")]
    output = subprocess.check_output([*command, *job_options, "--workers", "1"], text=True)
    return output.partition("digest")[2].split()[0]
