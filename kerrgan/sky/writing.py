"""Writing images in the format that the output's name asks for."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kerrgan.errors import KerrganError
from kerrgan.sky.facts import Facts
from kerrgan.sky.product import Batch, Product
from kerrgan.storage import STAGING_PREFIX, refuse_existing, staged

MAX_SHEET_IMAGES = 400
_FITS = (".fits", ".fit", ".fts")
_SINGLE_FILE = (".h5", ".hdf5", ".npz", ".png")
_UNSUPPORTED = (".npy", ".jpg", ".jpeg", ".gif", ".pdf", ".txt", ".csv", ".gz", ".tif", ".tiff")


def check_output(out: Path, overwrite: bool) -> None:
    """Refuse early what `write_images` would refuse."""
    suffix = out.suffix.lower()
    if suffix in _UNSUPPORTED:
        raise KerrganError(
            f"cannot write {suffix}: use .fits, .h5, .npz, .png or a folder for FITS"
        )
    if suffix in _FITS + _SINGLE_FILE:
        if out.is_dir():
            raise KerrganError(f"{out} is a folder")
        refuse_existing(out, overwrite)
    elif out.is_file():
        raise KerrganError(f"{out} is a file, where a folder for FITS files should go")


def write_images(
    out: Path, product: Product, batches: Iterable[Batch], overwrite: bool = False
) -> None:
    """Write a stack (.h5, .npz), a sheet (.png), or FITS files (.fits, or any folder)."""
    check_output(out, overwrite)
    suffix = out.suffix.lower()
    if suffix not in _SINGLE_FILE:
        _write_fits(out, product, batches, overwrite)
        return
    with staged(out) as draft:
        if suffix == ".png":
            _write_sheet(draft, product, batches)
        elif suffix == ".npz":
            from kerrgan.sky.formats import npz

            npz.write(draft, product, batches)
        else:
            from kerrgan.sky.formats import hdf5

            hdf5.write(draft, product, batches)


def _each(product: Product, batches: Iterable[Batch]) -> Iterator[tuple[NDArray, Facts]]:
    for batch in batches:
        for i, image in enumerate(batch.images):
            yield image, product.facts | {name: v[i].item() for name, v in batch.labels.items()}


def _write_fits(out: Path, product: Product, batches: Iterable[Batch], overwrite: bool) -> None:
    """One file an image and frequency. None appears until all are written."""
    from kerrgan.sky.formats import fits

    named = out.suffix.lower() in _FITS
    folder, prefix = (out.parent, f"{out.stem}_") if named else (out, "")
    alone = named and product.count == product.shape[-1] == 1
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=folder) as stage:
        for image, facts in _each(product, batches):
            for channel, ghz in enumerate(facts["frequency_ghz"]):
                labels = f"a{facts['spin']:+.4f}_Rhigh{facts['rhigh']:g}_{ghz:g}GHz"
                name = out.name if alone else f"{prefix}{labels}_frame{facts['frame']:06d}.fits"
                refuse_existing(folder / name, overwrite)
                fits.write(Path(stage, name), image[..., channel], facts | {"frequency_ghz": ghz})
        for file in Path(stage).iterdir():
            file.replace(folder / file.name)


def _write_sheet(path: Path, product: Product, batches: Iterable[Batch]) -> None:
    from kerrgan.sky.sheet import draw_sheet

    if product.count > MAX_SHEET_IMAGES:
        raise KerrganError(f"a sheet holds at most {MAX_SHEET_IMAGES} images, not {product.count}")
    images, titles = [], []
    for image, facts in _each(product, batches):
        images.append(image[..., 0])
        titles.append(
            f"a = {facts['spin']:+.2f}" + " (extrapolated)" * facts.get("extrapolated", 0)
        )
    facts = product.facts
    caption = (
        f"Synthetic: {facts['model']}, seed {facts['seed']}, {facts['frequency_ghz'][0]:g} GHz"
    )
    sheet = draw_sheet(
        np.array(images),
        titles,
        facts["fov_uas"],
        f"{caption}\n{facts['origin']}",
        beam_uas=facts.get("blur_uas", 0),
    )
    sheet.savefig(path, metadata={"Description": f"{caption}; {facts['origin']}"})
