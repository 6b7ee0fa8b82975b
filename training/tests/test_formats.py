"""ITK and nibabel write a study in each of their formats, and Bilat must read the same one."""

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk

NAMES = ("Pre", "Post_1", "Post_2")


def summary(bilat, path):
    found = bilat.json("predict", path, "--model", "kinetic", "--save", path.parent / "saved")
    mask = nibabel.as_closest_canonical(nibabel.load(path.parent / "saved" / found["id"] / "mask.nii.gz"))
    return [phase["sum"] for phase in bilat.json("inspect", path)["phases"]], mask.affine, mask.get_fdata().sum()


def each(extension, compress=False):
    def write(folder, images):
        for name, image in zip(NAMES, images, strict=True):
            sitk.WriteImage(image, folder / f"{name}{extension}", compress)
        return folder

    return write


def one(extension, join):
    def write(folder, images):
        sitk.WriteImage(join(images), folder / f"all{extension}", True)
        return folder / f"all{extension}"

    return write


def second_version(folder, images):
    for path in each(".nii")(folder, images).iterdir():
        first = nibabel.load(path, mmap=False)
        nibabel.save(nibabel.Nifti2Image(first.get_fdata(), first.affine), path)
    return folder


WRITERS = {
    "mha": each(".mha", compress=True),
    "mhd": each(".mhd"),
    "nrrd": each(".nrrd", compress=True),
    "nhdr": each(".nhdr"),
    "hdr": each(".hdr"),
    "NIfTI-2": second_version,
    "4D mha": one(".mha", sitk.JoinSeries),
    "vector mha": one(".mha", sitk.Compose),
    "vector nrrd": one(".nrrd", sitk.Compose),
}


def test_each_format_gives_the_same_study(bilat, study, tmp_path):
    images = [sitk.DICOMOrient(sitk.ReadImage(study / f"{name}.nii.gz")[::3, ::2, ::2], "PIR") for name in NAMES]
    tilt = np.reshape(sitk.VersorTransform((1, 2, 3), 0.15).GetMatrix(), (3, 3))
    for image in images:
        image.SetDirection((tilt @ np.reshape(image.GetDirection(), (3, 3))).flatten())
    results = {}
    for name, write in {"nii": each(".nii"), **WRITERS}.items():
        (tmp_path / name).mkdir()
        sums, affine, mask = results[name] = summary(bilat, write(tmp_path / name, images))
        assert sums == [sitk.GetArrayViewFromImage(image).sum() for image in images], name
        np.testing.assert_allclose(affine, results["nii"][1], atol=1e-3, err_msg=name)
        assert mask == pytest.approx(results["nii"][2], rel=1e-3), name
