import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from matplotlib.path import Path as Outline
from pycocotools import mask as coco_mask

from tests.labels.sources import compressed
from uwgen.labels import shapes
from uwgen.labels.objects import Move, Object
from uwgen.labels.shapes import Bitmap, Box
from uwgen.sources.labels.coco import _unpacked

SIDE = 40
seeds = st.integers(0, 2**32)


def spread_out(bitmap, width=SIDE, height=SIDE):
    out = np.zeros((height, width), bool)
    out[bitmap.box.cells] = bitmap.pixels
    return out


def star(seed):
    random = np.random.default_rng(seed)
    angles = np.sort(random.uniform(0, 2 * np.pi, 9))
    return 20 + random.uniform(6, 19, (9, 1)) * np.transpose([np.cos(angles), np.sin(angles)])


def blobs(seed):
    coarse = np.random.default_rng(seed).random((SIDE // 2, SIDE // 4)) < 0.55
    return coarse.repeat(2, axis=0).repeat(4, axis=1)


@given(seeds)
def test_a_polygon_paints_the_pixels_whose_centres_it_holds(seed):
    centres = np.argwhere(np.ones((SIDE, SIDE)))[:, ::-1] + 0.5
    expected = Outline(star(seed)).contains_points(centres).reshape(SIDE, SIDE)
    assert np.array_equal(spread_out(shapes.painted([star(seed)])), expected)


@given(seeds, st.integers(0, 18), st.integers(22, SIDE))
def test_clipping_keeps_just_what_is_in_the_box(seed, low, high):
    box = Box(low, 3, 37, high)
    expected = np.zeros((SIDE, SIDE), bool)
    expected[box.cells] = spread_out(shapes.painted([star(seed)]))[box.cells]
    assume(expected.any())
    assert np.array_equal(spread_out(shapes.painted([shapes.clipped(star(seed), box)])), expected)


@given(seeds, st.floats(0.02, 1))
def test_run_lengths_are_those_of_pycocotools(seed, density):
    inside = np.random.default_rng(seed).random((17, 23)) < density
    assume(inside.any())
    runs = shapes.to_runs(Bitmap(0, 0, inside).trimmed(), 23, 17)
    assert runs == _unpacked(compressed(inside)["counts"])
    assert np.array_equal(spread_out(shapes.from_runs(runs, 17), 23, 17), inside)
    theirs = coco_mask.frPyObjects({"size": [17, 23], "counts": runs}, 17, 23)
    assert coco_mask.area(theirs) == inside.sum()


@given(seeds)
def test_one_traced_polygon_holds_every_part_and_no_hole(seed):
    inside = blobs(seed)
    polygon = shapes.joined(shapes.traced(Bitmap(0, 0, inside).trimmed()))
    wrong = spread_out(shapes.painted([polygon])) != inside
    assert wrong.sum() <= 0.02 * inside.sum()


@given(st.integers(10, 89), st.integers(0, 59), st.integers(1, 60))
def test_a_single_pixel_stays_with_its_box_at_any_size(x, y, unit):
    width, height = 4 * unit, 3 * unit
    dot = Bitmap(x, y, np.ones((1, 1), bool))
    window = Box(3, 5, 3 + width, 5 + height)
    moved = Move(Box(10, 0, 90, 60), window).object(Object(0, dot.box, bitmap=dot))
    centre = (x + 0.5 - 10) * width / 80 + 3, (y + 0.5) * height / 60 + 5
    np.testing.assert_allclose(moved.box.corners.mean(axis=0), centre)
    assert moved.bitmap.pixels.any() and moved.bitmap.box.within(window) == moved.bitmap.box
    np.testing.assert_allclose(moved.bitmap.box, moved.box, atol=1)


def test_a_cut_box_closes_in_on_its_outline_and_an_object_outside_is_dropped():
    move = Move(Box(10, 0, 30, 20), Box(0, 0, 20, 20))
    wedge = np.array([[0.0, 0], [20, 20], [0, 20]])
    bitmap = shapes.painted([wedge])
    for outline in ({"polygons": (wedge,)}, {"bitmap": bitmap}):
        cut = move.object(Object(0, Box.around(wedge), **outline))
        np.testing.assert_allclose(cut.box, (0, 10, 10, 20), atol=1)
        assert 0.2 <= cut.in_frame <= 0.25
    assert move.object(Object(0, Box(0, 0, 10, 20))) is None
    assert move.object(Object(0, Box(0, 0, 20, 20), (wedge / 2,))) is None
