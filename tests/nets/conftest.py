import pytest

from tests import samples

BRIEF = ("--preset", "tiny", "--batch-size", 2, "--steps", 3, "--device", "cpu")


@pytest.fixture(scope="session")
def train(cli, rendered):
    """Take a few steps of a training command. Later options override these."""

    def run(command, folder, *options, fails=False):
        return cli(command, rendered, "-o", folder, *BRIEF, *options, fails=fails)

    return run


@pytest.fixture(scope="session")
def sim_run(train, tmp_path_factory):
    train("train-sim", run := tmp_path_factory.mktemp("sim"))
    return run


@pytest.fixture(scope="session")
def cwr_run(train, tmp_path_factory):
    train("train-cwr", run := tmp_path_factory.mktemp("cwr"), "--paired", "--steps", 60)
    return run


@pytest.fixture(scope="session")
def dives(cli, tmp_path_factory):
    """Ingested photographs of several sizes, with no references."""
    root = tmp_path_factory.mktemp("dives")
    for n, size in enumerate([(60, 80), (80, 60), (20, 31), (60, 80)]):
        samples.write_image(root / "raw" / f"{n}.png", samples.picture(*size, n) // 2)
    cli("ingest", root / "raw", "-o", root / "set")
    return root / "set"
