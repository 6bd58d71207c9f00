"""Files that other people's programs wrote."""

import numpy as np
import pytest

from kerrgan import KerrganError, read_images

SGR_A = {"spin": 0, "frequency_ghz": 86, "flow": "MAD", "pixel_uas": (3, 2)}
M87 = {"spin": 0.94, "rhigh": 20, "inclination_deg": 17, "flow": "MAD"}


@pytest.mark.parametrize(
    ("name", "flux", "centroid", "labels"),
    [
        ("ipole/Ma0_w1/img_s01000_Rh1_i10.h5", 3.8274, (4.57, 2.49), SGR_A | {"rhigh": 1}),
        ("ipole/Ma0_w1/img_s01000_Rh10_i30.h5", 2.9885, (10.16, 2.35), SGR_A | {"rhigh": 10}),
        ("ipole/Ma0_w1/img_s01000_Rh160_i30.h5", 3.2201, (4.54, -3.49), SGR_A | {"rhigh": 160}),
        (
            "fits/MADa+0.94inc17rhigh20freq229.1.fits",
            0.7183,
            (4.46, 0.35),
            M87 | {"frequency_ghz": 229.1},
        ),
        (
            "fits/MADa+0.94inc17rhigh20freq347.6.fits",
            0.5160,
            (4.28, -0.02),
            M87 | {"frequency_ghz": 347.6},
        ),
        ("fits/gt.fits", 1.9952, (-21.34, 10.94), {"spin": None}),
        ("fits/example_image.fits", 0.6024, (-1.73, 0.52), {"rhigh": None}),
        (
            "fits/SR1_M87_2017_101_lo_hops_netcal_StokesI.fits",
            0.5,
            (0.01, -0.01),
            {"frequency_ghz": 227.1},
        ),
        ("ehtim/jason_mad_eofn.fits", 4.1044, (8.35, -2.54), {}),
        ("ehtim/jason_mad_eofn.txt", 4.1044, (8.35, -2.54), {}),
    ],
)
def test_flux_centroid_and_labels(samples, name, flux, centroid, labels):
    (image,) = read_images(samples / "files" / name)
    assert image.flux_jy == pytest.approx(flux, abs=1e-4)
    assert image.centroid_uas == pytest.approx(centroid, abs=0.011)
    assert {key: getattr(image, key) for key in labels} == {
        key: value if isinstance(value, str | None) else pytest.approx(value, rel=1e-3)
        for key, value in labels.items()
    }


def test_one_image_is_the_same_in_two_formats(samples):
    fits, text = (
        read_images(samples / f"files/ehtim/jason_mad_eofn.{end}")[0] for end in ("fits", "txt")
    )
    np.testing.assert_allclose(fits.pixels, text.pixels, atol=1e-8)


def test_a_movie_with_an_impossible_pixel_size_needs_its_scale(samples):
    with pytest.raises(KerrganError, match=r"cannot be in radians.*--fov-uas"):
        read_images(samples / "files/ehtim/movie.hdf5")
    images = read_images(samples / "files/ehtim/movie.hdf5", fov_uas=120)
    assert [image.flux_jy for image in images] == pytest.approx([3] * 11, rel=0.25)


@pytest.mark.parametrize(
    ("name", "cause"), [("GRRT_IMAGE_data1400_freq230.npy", "pickle"), ("img_data_0.h5", "RAPTOR")]
)
def test_refusals(samples, name, cause):
    with pytest.raises(KerrganError, match=cause):
        read_images(samples / "files/refuse" / name, fov_uas=160)


def test_a_manifest_labels_a_stack(samples):
    images = read_images(samples / "movies/spiral.csv")
    assert [image.frame for image in images] == list(range(64))
    assert (images[0].rhigh, images[0].fov_uas) == (1, (160, 160))
