"""Small changes to training examples, so that a model does not lean on trifles."""

import numpy as np


def relight(colour: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return patches' colours as if the exposure and white balance were a little off, for each in its own way."""
    gains = rng.normal(1, 0.04, (len(colour), 1, 1, 1)) * rng.normal(1, 0.012, (len(colour), 3, 1, 1))
    return (colour * gains).clip(0, 255).round().astype(np.uint8)


def jitter(features: np.ndarray, noise: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return features each moved a little on its own, so that no fine balance between two decides a class."""
    return features + (0.6 * noise * rng.standard_normal(features.shape, np.float32)).astype(np.int32)
