"""Random changes to images that leave their labels true."""

import albumentations as A
import numpy as np

from bilat_training.studies import Array


def paper() -> A.Compose:
    """Return the SwinUNETR paper's augmentations, for images of 256 x 256. The strengths are ours."""
    return A.Compose(
        [
            A.HorizontalFlip(),
            A.VerticalFlip(),
            A.RandomRotate90(p=0.5),
            A.Affine(scale=(0.85, 1.15), shear=(-8, 8), translate_percent=(-0.08, 0.08), rotate=(-25, 25)),
            A.OneOf(
                [
                    A.ElasticTransform(alpha=30, sigma=10),
                    A.GridDistortion(distort_limit=(-0.15, 0.15)),
                    A.OpticalDistortion(distort_limit=(-0.1, 0.1)),
                ],
                p=0.3,
            ),
            A.RandomResizedCrop((256, 256), scale=(0.8, 1), ratio=(0.9, 1.1), p=0.3),
            A.RandomBrightnessContrast(brightness_limit=(-0.05, 0.05), contrast_limit=(-0.2, 0.2)),
            A.MultiplicativeNoise(elementwise=True, p=0.2),
            A.OneOf([A.GaussianBlur(sigma_limit=(0.3, 1)), A.MotionBlur(blur_limit=(3, 5))], p=0.2),
            A.GaussNoise(std_range=(0.005, 0.03), p=0.2),
            A.CoarseDropout((1, 4), hole_height_range=(4, 12), hole_width_range=(4, 12), p=0.2),
        ]
    )


def gentle() -> A.Compose:
    """Return augmentations for a short run, which has no time to see through strong ones."""
    return A.Compose(
        [
            A.SquareSymmetry(),
            A.Affine(scale=(0.9, 1.1), translate_percent=(-0.06, 0.06), rotate=(-20, 20), p=0.6),
            A.GaussianBlur(sigma_limit=(0.3, 0.8), p=0.15),
            A.RandomBrightnessContrast(brightness_limit=(0, 0), contrast_limit=(-0.25, 0.15), p=1),
        ]
    )


def apply(transform: A.Compose, rng: np.random.Generator, **images: Array) -> list[Array]:
    """Transform an `image` and perhaps its `mask`, which have their channels first."""
    transform.set_random_seed(int(rng.integers(2**31)))
    out = transform(**{k: np.ascontiguousarray(v.transpose(1, 2, 0), np.float32) for k, v in images.items()})
    return [np.ascontiguousarray(out[key].transpose(2, 0, 1)) for key in images]
