import pytest

from uwgen.dataset import layout

SMALL = ("--size", "32x24", "--workers", 1)


@pytest.fixture
def render(cli, tmp_path, monkeypatch):
    """Render into shards of four samples."""
    monkeypatch.setattr(layout, "_MOST_IN_A_SHARD", 4)

    def render(source, *options, to="set", fails=False):
        return cli("render", source, "-o", tmp_path / to, *SMALL, *options, fails=fails)

    return render
