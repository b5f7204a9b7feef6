"""The job on the CUDA back end: a real GPU if there is one, and else the emulation."""

import uwgen


def test_either_back_end_gives_the_same_digest(cli, cupy, nyu, tmp_path):
    options = "--jerlov", "all", "--variants", 3, "--size", "75x50", "--workers", 1
    for backend in ("cpu", "auto"):
        output = cli("render", nyu, "-o", tmp_path / backend, "--backend", backend, *options)
    assert "Back end: cuda" in output
    assert uwgen.open_dataset(tmp_path / "cpu").manifest["digest"] in output


def test_full_frames_in_several_processes_give_the_same_digest(cli, gpu, nyu, tmp_path):
    for backend in ("cpu", "cuda"):
        options = "--backend", backend, "--variants", 8, "--workers", 2
        output = cli("render", nyu, "-o", tmp_path / backend, *options)
    assert uwgen.open_dataset(tmp_path / "cpu").manifest["digest"] in output


def test_cuda_without_a_gpu_is_refused_before_any_work(cli, emulated, tmp_path, monkeypatch):
    monkeypatch.setattr(emulated.machine, "gpus", 0)
    assert "extra cuda13" in cli("render", "-o", tmp_path / "set", "--backend", "cuda", fails=True)
    assert not list(tmp_path.iterdir())
