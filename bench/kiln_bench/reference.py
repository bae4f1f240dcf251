"""Filtered back projection in float64, by the conventions of docs/tomo.md."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def ramp_filtered(sinogram: Array) -> Array:
    bins = sinogram.shape[1]
    length = 1 << (2 * bins - 1).bit_length()
    left = (length - bins) // 2
    padded = np.pad(sinogram, ((0, 0), (left, length - bins - left)), mode="edge")
    distance = np.minimum(np.arange(length), length - np.arange(length))
    taps = np.where(distance % 2 == 1, -1 / (np.pi * np.maximum(distance, 1)) ** 2, 0)
    taps[0] = 0.25
    return np.fft.irfft(np.fft.rfft(padded) * np.fft.rfft(taps))[:, left : left + bins]


def reconstruct(sinogram: Array, degrees: Array, center: float) -> Array:
    bins = np.arange(sinogram.shape[1])
    offsets = bins - bins[-1] / 2
    image = np.zeros((bins.size, bins.size))
    for row, angle in zip(ramp_filtered(sinogram), np.radians(degrees), strict=True):
        position = center + offsets * np.cos(angle) - offsets[:, None] * np.sin(angle)
        image += np.interp(position, bins, row, left=0, right=0)
    return image * np.pi / degrees.size


def relative_error(image: Array, truth: Array, center: float) -> float:
    """The relative L2 error inside the circle that every projection sees."""
    last = truth.shape[0] - 1
    offsets = np.arange(last + 1) - last / 2
    inside = np.hypot(offsets, offsets[:, None]) < min(center, last - center) - 1
    return float(np.linalg.norm((image - truth)[inside]) / np.linalg.norm(truth[inside]))
