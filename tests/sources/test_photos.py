import cv2
import pytest

from tests import samples
from uwgen.sources.photos import list_photos


def listing(root, *names):
    for n, name in enumerate(names):
        samples.write_image(root / name, samples.picture(24, 32, n))
    return list_photos(root)


def short(photos, root):
    return {tuple(f and f.path.removeprefix(f"{root}/") for f in photo[2:]) for photo in photos}


@pytest.mark.parametrize(
    ("raw", "reference"),
    [
        ("raw-890/7_img_.png", "reference-890/7_img_.png"),
        ("Paired/dark/trainA/7.jpg", "Paired/dark/trainB/7.jpg"),
        ("test_samples/Inp/7.jpg", "test_samples/GTr/7.jpg"),
        ("Input/7.JPG", "Ground Truth/7.png"),
        ("7.png", "7_ref.png"),
        ("testA/site5_good_7.png", "testB/site5_ref_7.png"),
        ("trainA_paired/day3_site2_good15.png", "trainB_paired/day3_site2_best15.png"),
    ],
)
def test_references_are_paired_by_name(tmp_path, raw, reference):
    other = raw.replace("7", "1").replace("15", "1")
    photos = listing(tmp_path, other, raw, reference)
    assert short(photos, tmp_path) == {(raw, reference), (other, None)}


@pytest.mark.parametrize("names", ["Unpaired/train{}/1.png", "train{}/site1_good1.png"])
def test_unpaired_folders_are_not_paired(tmp_path, names):
    a, b = names.format("A"), names.format("B")
    assert short(listing(tmp_path, a, b), tmp_path) == {(a, None), (None, b)}


def test_hicrd_keeps_its_splits_and_drops_copies_of_test_images(tmp_path):
    listing(tmp_path, "testA/site1_good1.png", "testB/site1_best1.png", "trainB/site1_best2.png")
    copy = cv2.imread(str(tmp_path / "testB/site1_best1.png"))
    cv2.imwrite(str(tmp_path / "trainB/site1_best3.png"), copy, [cv2.IMWRITE_PNG_COMPRESSION, 0])
    copy[-1, -1] ^= 1
    cv2.imwrite(str(tmp_path / "trainB/site1_best4.png"), copy)
    assert {photo.scene: photo.split == "test" for photo in list_photos(tmp_path)} == {
        "hicrd/test/site1_1": True,
        "hicrd/train/b/site1_best2": False,
        "hicrd/train/b/site1_best4": False,
    }


@pytest.mark.parametrize(
    ("folder", "count", "pairs"),
    [("hicrd", 1, 1), ("uieb", 6, 6), ("euvp", 23, 23), ("ruie", 40, 0)],
)
def test_real_folders(real_data, folder, count, pairs):
    photos = list_photos(real_data / folder)
    assert sum(bool(photo.underwater) for photo in photos) == len(photos) == count
    assert sum(bool(photo.clean) for photo in photos) == pairs
