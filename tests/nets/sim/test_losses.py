import itertools
import math

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from uwgen.nets.devices import Team
from uwgen.nets.loop import Learner
from uwgen.nets.sim import losses
from uwgen.nets.sim.settings import sim_settings
from uwgen.nets.sim.task import SimTask

PAIRS = {"depth": (1, 2), "underwater": (3, 5), "haze": (7, 11), "direct": (13, 17)}
WEIGHTS = {"depth1": 0.5, "depth2": 0.25, "residual1": 0.75, "direct1": 0.125}
# With those weights the four terms are 1.5, 3.5, 10 and 16.5.
TOTALS = {
    (1, 0): 1.1,
    (1, 1): 5,
    (1, 2): 0.25 * 1.5 + 0.75 * 3.5,
    (2, 0): 2.9,
    (2, 1): 15,
    (2, 2): 0.2 * 1.5 + 0.3 * 3.5 + 0.5 * 10,
    (3, 0): 5.9,
    (3, 1): 31.5,
    (3, 2): 0.1 * 1.5 + 0.2 * 3.5 + 0.3 * 10 + 0.4 * 16.5,
}


@pytest.mark.parametrize(("technique", "variant"), TOTALS)
def test_totals_match_hand_worked_cases(technique, variant):
    shares = (0.2, 0.3, 0.5) if technique == 2 else (0.1, 0.2, 0.3, 0.4)
    weights = WEIGHTS | {f"extra{n}": share for n, share in enumerate(shares, 1)}
    terms = sim_settings(technique=technique).terms
    pairs = {name: torch.tensor(PAIRS[name], dtype=torch.float64) for name in terms}
    total = losses.combine(pairs, weights, variant)["loss"]
    assert total.item() == pytest.approx(TOTALS[technique, variant])


def test_errors_of_flat_images_match_a_hand_worked_case():
    l1, ssim = losses.errors(torch.full((1, 3, 12, 14), 0.2), torch.full((1, 3, 12, 14), 0.4))
    assert l1.item() == pytest.approx(0.2)
    assert ssim.item() == pytest.approx((1 - 0.1601 / 0.2001) / 2, abs=1e-4)


def test_the_ssim_term_matches_scikit_image():
    metrics = pytest.importorskip("skimage.metrics")
    a, noise = np.random.default_rng(0).random((2, 20, 30), np.float32)
    b = 0.7 * a + 0.3 * noise
    expected = metrics.structural_similarity(
        a, b, data_range=1, gaussian_weights=True, use_sample_covariance=False
    )
    _, term = losses.errors(torch.tensor(a)[None, None], torch.tensor(b)[None, None])
    assert term.item() == pytest.approx((1 - expected) / 2, abs=1e-5)


@pytest.mark.parametrize(("form", "expected"), [("log", math.log(2, 25)), ("reciprocal", 2.5)])
def test_depth_is_compared_only_where_it_is_valid(rendered, form, expected):
    task = SimTask(rendered, sim_settings("tiny", depth_loss=form))
    task.build(resuming=False)
    loss = losses.Loss(task.model)
    loss.survey = loss.survey.model_copy(update={"max_depth": 10})
    truth = torch.full((1, 1, 16, 16), 2.0)
    truth[..., :4, :] = 131
    guess = torch.full_like(truth, 4.0, requires_grad=True)
    l1, ssim = loss._depth_errors(guess, truth, truth < 100)
    (l1 + ssim).backward()
    assert l1.item() == pytest.approx(expected)
    assert not guess.grad[..., :4, :].any() and guess.grad[..., 4:, :].all()


NINE = [{"technique": t, "variant": v} for t, v in itertools.product((1, 2, 3), (0, 1, 2))]


@pytest.mark.parametrize("options", [*NINE, {"direct_only": True, "variant": 2}], ids=str)
@pytest.mark.parametrize("preset", ["tiny", "paper"])
def test_every_weight_of_every_configuration_gets_a_gradient(rendered, preset, options):
    task = SimTask(rendered, sim_settings(preset, encoder="tiny", **options))
    learner = Learner(task, Team(torch.device("cpu")))
    batch = torch.utils.data.default_collate([task.examples()[n] for n in range(2)])
    for step in range(2):
        logged = learner.step(step, 2, batch)
    expected = ["depth", "residual", "direct"][: 2 + (options.get("technique") == 3)]
    assert list(task.model.branches) == (["direct"] if "direct_only" in options else expected)
    for name, weight in task.parts.named_parameters():
        assert weight.grad.isfinite().all() and weight.grad.any(), name
    assert any(name.startswith("weight/") for name in logged) == bool(options["variant"])
    shares = [value.item() for name, value in logged.items() if name.startswith("weight/extra")]
    assert not shares or sum(shares) == pytest.approx(1)


def test_the_paper_preset_has_the_rates_of_table_8():
    rates = [sim_settings("paper", **options).learning_rate for options in NINE]
    assert rates == [1e-6] * 6 + [1e-5, 1e-5, 1e-6]
