"""The manual's examples run, and its tables are complete."""

import re
from pathlib import Path

import pytest

from uwgen.optics.settings import ParticleSettings, WaterSettings
from uwgen.recipe import Recipe, load_recipe

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, rendered, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("uwgen-dataset").symlink_to(rendered)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert len(names) > 2


def test_the_recipe_page_has_a_valid_example_and_every_key(tmp_path):
    page = ROOT / "docs/recipes.md"
    for example in blocks(page, "toml"):
        (tmp_path / "example.toml").write_text(example)
        assert load_recipe(tmp_path / "example.toml") != Recipe()
    for model in (Recipe, WaterSettings, ParticleSettings):
        for key in model.model_fields:
            assert re.search(rf"`\[?{key}\]?`", page.read_text()), key


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
        assert (page.parent / link).exists(), link
