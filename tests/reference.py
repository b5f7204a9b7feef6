"""The image model in plain float64, written from the equations and sharing no code with uwgen."""

import numpy as np
from scipy.ndimage import gaussian_filter


def decode(codes):
    v = np.asarray(codes) / 255
    return np.where(v > 0.04045, ((v + 0.055) / 1.055) ** 2.4, v / 12.92)


def encode(light):
    v = np.clip(light, 0, 1)
    return 255 * np.where(v > 0.0031308, 1.055 * v ** (1 / 2.4) - 0.055, 12.92 * v)


def _footprints(centres, sigmas, length):
    """Where the light of each source pixel lands along one axis: (source, length)."""
    reach = int(6 * sigmas.max()) + 1
    offsets = np.arange(-reach, reach + 1)
    bells = np.exp(-0.5 * (offsets / np.maximum(sigmas, 1e-6)[:, None]) ** 2)
    bells /= bells.sum(axis=1, keepdims=True)
    mirror = np.concatenate([np.arange(length), np.arange(length)[::-1]])
    landing = mirror[(centres[:, None] + offsets) % (2 * length)]
    landing += length * np.arange(len(centres))[:, None]
    return np.bincount(landing.ravel(), bells.ravel(), len(centres) * length).reshape(-1, length)


def scatter(source, sigma):
    """Eq. 3-4: the sum of one outer product for each source pixel."""
    height, width = source.shape
    sigma = np.minimum(np.broadcast_to(sigma, source.shape).astype(float), 2 * max(source.shape))
    out = np.zeros(source.shape)
    for y in range(height):
        lit = np.flatnonzero(source[y])
        if len(lit):
            down = _footprints(np.full(len(lit), y), sigma[y, lit], height)
            out += (down * source[y, lit, None]).T @ _footprints(lit, sigma[y, lit], width)
    return out


def _mix(h):
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        h = ((h ^ (h >> shift)) * factor) & 0xFFFFFFFF
    return h


def specks(water, height, width):
    """SP of Eq. 6, with the hash that docs/model.md gives."""
    y, x = np.indices((height, width), np.uint64)
    high, low = divmod(water.particle_seed, 2**32)
    h = _mix((_mix(_mix(y + 0x9E3779B9) ^ low) + _mix(_mix(x) ^ high)) & 0xFFFFFFFF)
    uniform = (h >> 8) / 2**24
    sign = np.where((h & 255) < round(256 * water.particle_salt), 1.0, -1.0)
    channels = zip(
        water.particle_colour, water.particle_probability, water.particle_sigma, strict=True
    )
    return np.dstack(
        [
            colour * gaussian_filter(sign * (uniform < round(chance * 2**24) / 2**24), sigma)
            for colour, chance, sigma in channels
        ]
    )


def render(clean, z, water):
    """Unrounded `haze` and `ground_truth`, from 0 to 255."""
    z = np.asarray(z, float)[..., None]
    t, k = np.exp(-z * water.beta), np.exp(-z * water.alpha)
    veil = (1 - t) * water.veil

    def spread(light):
        return np.dstack([scatter(light[..., c], z[..., 0] * water.gamma[c]) for c in range(3)])

    if water.model == "paper":
        j = clean / 255 * water.light
        scattered = (spread(k * j) + (1 - k) * j) * t + veil
    else:
        j = decode(clean) * water.light
        scattered = j * t * k + spread(j * t * (1 - k)) + veil
    images = j * t + veil, water.u * scattered + (1 - water.u) * specks(water, *z.shape[:2])
    return [255 * np.clip(v, 0, 1) if water.model == "paper" else encode(v) for v in images]
