"""A real study is moved in k-space, and Bilat must find the shifts and undo them."""

import numpy as np
import pytest
import SimpleITK as sitk

from reference import pipeline, registration

TUMOUR = (-106.3, -119.6, -50.5), (-80.5, -93.0, -31.8)  # the corners of the data set's box, in LPS


def tumour(image):
    """Return the voxels in and just around the box."""
    low, high = np.sort([image.TransformPhysicalPointToIndex(corner) for corner in TUMOUR], axis=0)
    return sitk.GetArrayFromImage(image[tuple(map(slice, low - 4, high + 5, strict=True))]).astype(float)


def test_known_shifts_of_a_real_study_are_undone(duke, tmp_path):
    folders = pipeline.series_folders(duke)
    pre, post = (pipeline.read_series(folders[number])[:, :340] for number in pipeline.DUKE_SERIES[:2])
    posts = [post, *(registration.moved(post, shifts) for shifts in registration.SHIFTS[:2])]
    registration.write_study(tmp_path / "study", pre, posts)
    found = pipeline.probe("motion", tmp_path / "study", tmp_path, 0)
    assert registration.error(registration.shifts_of(found), pre) < 0.5

    gains = [tumour(sitk.ReadImage(tmp_path / f"corrected_{number}.nii")) - tumour(pre) for number in (1, 2, 3)]
    acquired = tumour(post) - tumour(pre)
    half = np.percentile(acquired, 99) / 2
    for gain in gains:
        assert (gain > half).sum() == pytest.approx((acquired > half).sum(), rel=0.05)
        assert np.corrcoef(gain.ravel(), gains[0].ravel())[0, 1] > 0.99
