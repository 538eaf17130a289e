"""Load labelled eye patches from an .npz file or a folder of images, and split them by group."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ...eyes.patches import SIZE, Patches
from ...utils import ARCHIVE_ERRORS, Archive, LidwatchError, wrap_os_error
from ...video.sources import read_image

FOLDS, TEST_FOLDS = 3, 5
MAX_TRAINING_PATCHES = 8000
"""The kernel matrix grows with the square of this: about 1.5 GB in all."""
MAX_BYTES = 4 * 10**9
GROUP_KEYS = "group", "subject", "face"
IMAGE_SUFFIXES = ".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"

Labels = NDArray[np.bool_]
Groups = NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class PatchSet:
    """Grey eye patches, of shape (patches, `SIZE`, `SIZE`), with their labels and groups."""

    patches: Patches
    closed: Labels
    groups: Groups
    """Numbers that mark the patches of one person or one image, which a split keeps together."""

    def __len__(self) -> int:
        return len(self.patches)

    def __getitem__(self, rows: NDArray[Any]) -> "PatchSet":
        return PatchSet(self.patches[rows], self.closed[rows], self.groups[rows])

    def assign_folds(self, count: int = FOLDS) -> Groups:
        """Return each patch's fold. Groups stay whole, and the labels are spread evenly."""
        _, group = np.unique(self.groups, return_inverse=True)
        has_closed, has_open = (
            np.bincount(group, label) > 0 for label in (self.closed, ~self.closed)
        )
        shuffled = np.random.default_rng(0).permutation(len(has_closed))
        # Closed only, mixed, open only: the groups with either label are dealt in one run.
        order = np.lexsort((shuffled, has_open.astype(int) - has_closed))
        return (np.argsort(order) % count)[group]


@dataclass(frozen=True, eq=False)
class PatchSplit:
    """The training patches and the test patches of one comparison."""

    train: PatchSet
    test: PatchSet
    method: str
    """How the split was made, in words for the report."""
    digest: str
    """A hash of the patches, their labels and their sides, whatever their order."""


def load_patch_split(path: Path) -> PatchSplit:
    """Load the patches in a file or a folder, and split them unless they already are."""
    with wrap_os_error(path, "read"):
        everything, is_test, grouping = _read_folder(path) if path.is_dir() else _read_npz(path)
    if is_test is None:
        is_test = everything.assign_folds(TEST_FOLDS) == 0
        method = f"No split was given, so one group in {TEST_FOLDS} was drawn for testing."
    else:
        method = "The split is the one given."
    train, test = everything[~is_test], everything[is_test]
    method += f" {grouping}"
    if shared := len(np.intersect1d(train.groups, test.groups)):
        method += f" Beware: training and testing share {shared} of the groups."
    if len(train) > MAX_TRAINING_PATCHES:
        method += (
            f" Of {len(train):,} training patches, {MAX_TRAINING_PATCHES:,} were drawn at random."
        )
        train = train[np.random.default_rng(0).permutation(len(train))[:MAX_TRAINING_PATCHES]]
    for name, label in ("open", False), ("closed", True):
        if len(np.unique(train.groups[train.closed == label])) < FOLDS:
            raise LidwatchError(f"{path}: training needs {name} eyes from {FOLDS} groups or more")
        if label not in test.closed:
            raise LidwatchError(f"{path}: has no {name} eyes to test on")
    sides = zip(everything.patches, everything.closed.tolist(), is_test.tolist(), strict=True)
    rows = sorted(patch.tobytes() + bytes(flags) for patch, *flags in sides)
    return PatchSplit(train, test, method, hashlib.sha256(b"".join(rows)).hexdigest()[:16])


def read_patch_arrays(path: Path, *required: str) -> dict[str, NDArray[Any]]:
    """Read and check an .npz file's `images` and `is_open`, with any groups and `is_test`.

    The arrays named in `required` must be there too. Images are returned in grey.
    """
    try:
        with Archive.open_checked(path, MAX_BYTES) as archive:
            known = {
                f"{name}.npy" for name in ("images", "is_open", "is_test", *GROUP_KEYS, *required)
            }
            members = known.intersection(archive.namelist())
            arrays = {name.removesuffix(".npy"): archive.read_array(name) for name in members}
    except ARCHIVE_ERRORS as error:
        raise LidwatchError(f"{path}: is damaged, or is not an .npz of plain arrays") from error
    for name in "images", "is_open", *required:
        if name not in arrays:
            raise LidwatchError(f"{path}: has no array named {name}")
    images = arrays["images"]
    has_image_shape = images.ndim == 3 or images.shape[3:] == (3,)
    if images.dtype != np.uint8 or not has_image_shape or not images.size:
        raise LidwatchError(f"{path}: images must be uint8, N x height x width, grey or RGB")
    for name in sorted(arrays.keys() - {"images"}):
        if arrays[name].shape != (len(images),):
            raise LidwatchError(f"{path}: {name} must have one value for each image")
        if name not in GROUP_KEYS:
            if arrays[name].dtype.kind not in "biuf" or not np.isin(arrays[name], (0, 1)).all():
                raise LidwatchError(f"{path}: {name} must be true or false, 1 or 0")
            arrays[name] = arrays[name].astype(bool)
    if images.ndim == 4:
        arrays["images"] = np.stack([cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in images])
    return arrays


def _resize(images: Iterable[NDArray[Any]]) -> Patches:
    patches = [cv2.resize(p, (SIZE, SIZE), interpolation=cv2.INTER_AREA) for p in images]
    return np.array(patches, np.uint8)


def _read_npz(path: Path) -> tuple[PatchSet, Labels | None, str]:
    arrays = read_patch_arrays(path)
    key = next((key for key in GROUP_KEYS if key in arrays), None)
    names = arrays[key] if key else np.arange(len(arrays["images"]))
    groups = np.unique(names, return_inverse=True)[1]
    grouping = (
        f"Patches are grouped by the array {key}."
        if key
        else _warn_ungrouped("an array named group")
    )
    everything = PatchSet(_resize(arrays["images"]), ~arrays["is_open"], groups)
    return everything, arrays.get("is_test"), grouping


def _read_folder(path: Path) -> tuple[PatchSet, Labels | None, str]:
    is_split = (path / "train").is_dir() or (path / "test").is_dir()
    files, closed, is_test, names = [], [], [], []
    for side in ("train", "test") if is_split else ("",):
        for label in "open", "closed":
            folder = path / side / label
            found = sorted(f for f in folder.rglob("[!.]*") if f.suffix.lower() in IMAGE_SUFFIXES)
            if not found:
                raise LidwatchError(f"{folder}: is missing, or holds no images")
            files += found
            closed += [label == "closed"] * len(found)
            is_test += [side == "test"] * len(found)
            names += [
                str(f) if f.parent == folder else f.relative_to(folder).parts[0] for f in found
            ]
    _, groups = np.unique(names, return_inverse=True)
    grouped = groups.max() + 1 < len(files)
    grouping = (
        "Patches are grouped by subfolder." if grouped else _warn_ungrouped("a subfolder each")
    )
    everything = PatchSet(_resize(map(_read_grey_image, files)), np.array(closed), groups)
    return everything, np.array(is_test) if is_split else None, grouping


def _warn_ungrouped(remedy: str) -> str:
    return f"Each patch is its own group, which can inflate scores: group people with {remedy}."


def _read_grey_image(path: Path) -> NDArray[Any]:
    image = read_image(path, cv2.IMREAD_GRAYSCALE)
    if image is None:
        raise LidwatchError(f"{path}: is damaged, or is not an image")
    return image
