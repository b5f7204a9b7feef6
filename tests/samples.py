"""Small scenes and source folders for tests."""

import zipfile

import cv2
import numpy as np
from scipy.io import savemat


def picture(height, width, seed=0):
    """Patches of colour with hard edges."""
    patches = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
    return cv2.resize(patches, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)


def slope(height, width, near=0.5, far=8.0):
    """A floor that recedes upwards, with a near box on it."""
    z = np.linspace(far, near, height)[:, None] + np.linspace(0, 0.05 * near, width)
    z[height // 3 : height // 2, width // 4 : width // 2] = near
    return z.astype(np.float32)


def write_image(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image[..., ::-1] if image.ndim == 3 else image)[1])


def write_nyu(root, rooms=("den_0001a_out", "den_0001b_out", "hall_0002_out"), frames=2):
    """The layout of nyu_data.zip, with `frames` in each room and one test frame."""
    z = slope(480, 640)
    for n, room in enumerate(rooms):
        for frame in range(1, frames + 1):
            stem = root / "data" / "nyu2_train" / room / str(frame)
            write_image(stem.with_suffix(".jpg"), picture(480, 640, 100 * n + frame))
            write_image(stem.with_suffix(".png"), np.rint(z * 25.5).astype(np.uint8))
    write_image(root / "data/nyu2_test/00000_colors.png", picture(480, 640))
    write_image(root / "data/nyu2_test/00000_depth.png", np.rint(z * 1000).astype(np.uint16))
    return root


def write_make3d(photos, scans, key, ranges):
    write_image(photos / f"img-{key}.jpg", picture(568, 426))
    scans.mkdir(parents=True, exist_ok=True)
    grid = np.zeros((*ranges.shape, 4))
    grid[..., 3] = ranges
    savemat(scans / f"depth_sph_corr-{key}.mat", {"Position3DGrid": grid})


def zip_folder(folder, path, prefix=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.rglob("*"), reverse=True):
            archive.write(file, prefix + file.relative_to(folder).as_posix())
    return path


def write_rgbd(root, count=2, size=(64, 48)):
    """rgb/N.png and depth/N.png, in millimetres."""
    for n in range(count):
        write_image(root / f"rgb/{n}.png", picture(*size[::-1], n))
        write_image(root / f"depth/{n}.png", millimetres(*size[::-1], n))
    return root


def millimetres(height, width, seed=0):
    return np.rint(slope(height, width) * 1000 + 100 * seed).astype(np.uint16)
