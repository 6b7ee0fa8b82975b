"""Unpacks ODELIA's Parquet download into the layout that Bilat reads."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from bilat_training.studies import Array, InputError
from bilat_training.validate import write_table

TABLES = {
    "annotation.csv": ("UID", "PatientID", "Age", "Lesion_Left", "Lesion_Right"),
    "split.csv": ("UID", "Split", "Fold"),
}


def unpack(download: Path, out: Path) -> int:
    """Write every bilateral study under download, and return how many there are."""
    files = [download] if download.is_file() else sorted(download.rglob("[!.]*.parquet"))
    bilateral = [path for path in files if "Lesion_Left" in read(path).schema_arrow.names]
    if not bilateral:
        raise InputError(f"{download} holds no Parquet file with Lesion_Left; download ODELIA's default configuration")
    centres: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for path in tqdm(bilateral, "unpacking"):
        for row in read(path).iter_batches(batch_size=1):
            facts = {
                name: row[name][0].as_py() for name in row.schema.names if not name.startswith(("Image_", "Affine_"))
            }
            centre = plain(facts.get("Institution"), path)
            write_images(row, out / centre / "data" / plain(facts.get("UID"), path), path)
            centres[centre].append(facts)
    for centre, rows in centres.items():
        for name, columns in TABLES.items():
            if columns[1] in rows[0]:
                write_table(
                    out / centre / "metadata" / name, [columns, *([row.get(c) for c in columns] for row in rows)]
                )
    return sum(len(rows) for rows in centres.values())


def read(path: Path) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(path)
    except pa.ArrowInvalid as error:
        raise InputError(f"{path} is no Parquet file, or is cut short; download it again") from error


def plain(name: object, path: Path) -> str:
    """Return a name from a table, if it can be a folder's."""
    if name is None or not re.fullmatch(r"\w[\w .-]*", str(name)):
        raise InputError(f"{path}: {name!r} cannot name a centre, a study or an image")
    return str(name)


def write_images(row: pa.RecordBatch, folder: Path, path: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in (column.removeprefix("Image_") for column in row.schema.names if column.startswith("Image_")):
        if not row[f"Image_{name}"][0].is_valid:  # studies differ in their number of phases
            continue
        voxels, affine = nested(row[f"Image_{name}"]), nested(row[f"Affine_{name}"]).astype(np.float64)
        if voxels.ndim != 4 or len(voxels) != 1 or affine.shape != (4, 4):
            raise InputError(f"{path}: {name} of {folder.name} has the shape {voxels.shape}, not [1, x, y, z]")
        small = voxels.astype(np.int16)
        image = nibabel.Nifti1Image(small[0] if np.array_equal(small, voxels) else voxels[0].astype(np.float32), affine)
        image.header.set_xyzt_units("mm")
        nibabel.save(image, folder / f"{plain(name, path)}.nii.gz")


def nested(cell: pa.Array) -> Array:
    """Return the one value of a column of nested lists, without making Python objects of it."""
    shape = []
    while pa.types.is_nested(cell.type):
        inner = cell.flatten()
        shape.append(len(inner) // len(cell))
        cell = inner
    array: Array = cell.to_numpy().reshape(shape)
    return array
