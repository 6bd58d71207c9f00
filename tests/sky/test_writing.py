import tempfile
from pathlib import Path

import numpy as np
import pytest
import toys
from astropy.io import fits
from astropy.wcs import WCS
from hypothesis import given
from hypothesis import strategies as st

from kerrgan import KerrganError, read_images
from kerrgan.sky.product import Batch, Product
from kerrgan.sky.writing import write_images


def stream(images, spin=0.5, origin="a test"):
    count, size, _, channels = images.shape
    facts = {"fov_uas": 160.0, "frequency_ghz": (230.0, 345.0)[:channels], "origin": origin}
    facts |= {"synthetic": True, "model": "toy", "seed": 3}
    labels = [
        {"spin": np.array([spin]), "rhigh": np.array([5.0]), "frame": np.array([i])}
        for i in range(count)
    ]
    return Product(count, size, facts), (Batch(images[i : i + 1], labels[i]) for i in range(count))


@pytest.mark.parametrize("name", ["out.h5", "out.npz", "out"])
@given(
    st.integers(1, 3),
    st.integers(9, 20),
    st.integers(1, 2),
    st.floats(-1, 1),
    st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=90),
)
def test_what_is_written_reads_back(name, count, size, channels, spin, origin):
    images = np.random.default_rng(0).random((count, size, size, channels), np.float32)
    with tempfile.TemporaryDirectory() as folder:
        write_images(Path(folder, name), *stream(images, spin, origin))
        found = read_images(Path(folder, name))
    np.testing.assert_array_equal(
        [i.pixels for i in found], np.moveaxis(images, -1, 1).reshape(-1, size, size)
    )
    for image in found:
        assert (image.spin, image.rhigh, image.origin) == (pytest.approx(spin), 5, origin)
        assert image.fov_uas == pytest.approx((160, 160))


@pytest.fixture
def north_east(tmp_path):
    """A FITS file of a blob 30 µas east and 10 µas north."""
    image = toys.crescent(64, radius=0, east=30, north=10)
    write_images(tmp_path / "one.fits", *stream(image[None, ..., None]))
    return tmp_path / "one.fits"


@pytest.mark.filterwarnings("ignore")
def test_eht_imaging_reads_the_same_flux_and_orientation(north_east):
    ehtim = pytest.importorskip("ehtim")
    image = ehtim.image.load_fits(str(north_east))
    assert (image.total_flux(), image.rf) == pytest.approx((1, 230e9))
    assert image.centroid() / ehtim.RADPERUAS == pytest.approx([30, 10], abs=0.01)


@pytest.mark.filterwarnings("ignore")
def test_the_wcs_is_valid_and_the_file_says_what_it_is(north_east):
    with fits.open(north_east) as units:
        units.verify("exception")
        header = units[0].header
    centre, east_edge = (WCS(header).pixel_to_world(x, 31.5) for x in (31.5, -0.5))
    assert [x.to_value("uas") for x in centre.spherical_offsets_to(east_edge)] == pytest.approx(
        [80, 0], abs=0.01
    )
    assert [header[key] for key in ("SYNTHET", "MODEL", "SEED", "SPIN")] == [True, "toy", 3, 0.5]


@pytest.mark.parametrize("name", ["out.h5", "out.npz", "out.png", "out.fits", "out"])
def test_nothing_is_overwritten_unasked_and_a_broken_write_leaves_nothing(tmp_path, name):
    images = np.ones((2, 16, 16, 2), np.float32)

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def interrupted(batches):
        yield next(batches)
        raise KeyboardInterrupt

    write_images(tmp_path / name, *stream(images))
    before = contents()
    with pytest.raises(KerrganError, match="--overwrite"):
        write_images(tmp_path / name, *stream(2 * images))
    product, batches = stream(2 * images)
    with pytest.raises(KeyboardInterrupt):
        write_images(tmp_path / name, product, interrupted(batches), overwrite=True)
    assert contents() == before
