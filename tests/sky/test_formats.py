"""Each format gives back one asymmetric image of 4 rows and 10 columns, in one orientation."""

import gzip
import pickle

import h5py
import numpy as np
import pytest
from astropy import units as u
from astropy.io import fits

from kerrgan import KerrganError, read_images

SKY = np.arange(1.0, 41).reshape(4, 10) ** 2 / 1000
DEGREE = 3.6e9


def assert_sky(path, pixel_uas=(2, 3), **overrides):
    image = read_images(path, **overrides)[0]
    np.testing.assert_allclose(image.pixels, SKY, rtol=1e-5)
    assert image.pixel_uas == pytest.approx(pixel_uas)
    return image


def write_fits(path, data, **cards):
    usual = {"CDELT1": -2 / DEGREE, "CDELT2": 3 / DEGREE, "BUNIT": "JY/PIXEL", "FREQ": 230e9}
    header = fits.Header([(k, v) for k, v in (usual | cards).items() if v is not None])
    fits.writeto(path, data, header)
    return path


@pytest.mark.parametrize("east", [1, -1])
@pytest.mark.parametrize("north", [1, -1])
def test_fits_axes_may_run_either_way(tmp_path, east, north):
    steps = {"CDELT1": -2 * east / DEGREE, "CDELT2": 3 * north / DEGREE}
    assert_sky(write_fits(tmp_path / "a.fits", SKY[::north, ::east], **steps))


def test_gzipped_fits_with_a_cd_matrix_in_other_units(tmp_path):
    cards = {"CD1_1": -0.002, "CD2_2": 0.003, "CUNIT1": "mas", "CUNIT2": "mas"}
    plain = write_fits(tmp_path / "a", SKY, CDELT1=None, CDELT2=None, **cards)
    (tmp_path / "A.FITS.GZ").write_bytes(gzip.compress(plain.read_bytes()))
    assert_sky(tmp_path / "A.FITS.GZ")


def test_fits_with_frequency_and_stokes_axes(tmp_path):
    cube = np.array([[SKY, 2 * SKY], [-SKY, -SKY]])
    axes = {"CTYPE3": "FREQ", "CRVAL3": 230e9, "CDELT3": 115e9, "CTYPE4": "STOKES", "FREQ": None}
    path = write_fits(tmp_path / "a.fits", cube, **axes)
    assert_sky(path)
    assert [(i.frequency_ghz, round(i.flux_jy / SKY.sum())) for i in read_images(path)] == [
        (230, 1),
        (345, 2),
    ]


@pytest.mark.parametrize(
    "unit", ["mJy/pixel", "Jy/sr", "JY/ARCSEC2", "erg/s/cm2/Hz/sr", "K", "JY/BEAM"]
)
def test_brightness_units(tmp_path, unit):
    brightness = SKY * u.Jy / (6 * u.uas**2)
    values = {
        "mJy/pixel": SKY * 1000,
        "Jy/sr": brightness.to_value("Jy/sr"),
        "JY/ARCSEC2": brightness.to_value("Jy/arcsec2"),
        "erg/s/cm2/Hz/sr": brightness.to_value("Jy/sr") * 1e-23,
        "K": brightness.to_value(u.K, u.brightness_temperature(230 * u.GHz)),
        "JY/BEAM": SKY / 6 * np.pi * 20 * 10 / (4 * np.log(2)),
    }
    assert_sky(
        write_fits(
            tmp_path / "a.fits", values[unit], BUNIT=unit, BMAJ=20 / DEGREE, BMIN=10 / DEGREE
        )
    )


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        ({"BUNIT": None}, "give --unit"),
        ({"BUNIT": "JY/BEAM"}, "needs the beam"),
        ({"BUNIT": "m"}, "not a unit of brightness"),
        ({"CDELT1": None, "CDELT2": None}, "give --fov-uas"),
    ],
)
def test_nothing_is_guessed(tmp_path, cards, cause):
    with pytest.raises(KerrganError, match=cause):
        read_images(write_fits(tmp_path / "a.fits", SKY, **cards))


def test_labels_in_history_may_break_across_cards(tmp_path):
    history = "x" * 55 + " a=-0.9375 Rhigh=160 i=60 t=5000M"
    image = assert_sky(write_fits(tmp_path / "a.fits", SKY, HISTORY=history))
    assert (image.spin, image.rhigh, image.inclination_deg, image.time) == (-0.9375, 160, 60, 5000)


def write_hdf5(path, **arrays):
    with h5py.File(path, "w") as file:
        for name, value in arrays.items():
            file[name.replace("__", "/")] = value
    return path


def test_ipole_is_read_unpolarised_and_its_camera_turned_back(tmp_path):
    header = {
        "header__scale": 0.5,
        "header__freqcgs": 86e9,
        "header__electrons__rhigh": 40.0,
        "fluid_header__a": "0.5",
        "fluid_header__type": b"SANE",
    }
    camera = {"header__camera__fovx_dsource": 20.0, "header__camera__fovy_dsource": 12.0}
    path = write_hdf5(
        tmp_path / "a.h5", unpol=2 * SKY.T, pol=np.ones((10, 4, 5)), **header, **camera
    )
    image = assert_sky(path)
    assert (image.array, image.spin, image.rhigh, image.flow) == ("unpol", 0.5, 40, "SANE")
    turned = {"unpol": 2 * SKY.T[::-1, ::-1], "header__camera__rotcam": np.pi}
    assert_sky(write_hdf5(tmp_path / "b.h5", **turned, **header, **camera))


def test_frankfurt(tmp_path):
    scale = {"header__scale": 1.0, "header__dsource": 2.06264806e11, "header__units__L_unit": 2.0}
    labels = {"header__bh__spin": -0.5, "header__emission__Rhigh": 10, "header__camera__dx": 10.0}
    image = assert_sky(write_hdf5(tmp_path / "a.h5", unpol=SKY.T, **scale, **labels), (2, 2))
    assert (image.spin, image.rhigh) == (-0.5, 10)


def test_ehtim_movie_is_ordered_by_time(tmp_path):
    path = write_hdf5(tmp_path / "a.hdf5", I=[2 * SKY[::-1], SKY[::-1]], times=[2.0, 1.0], header=0)
    with h5py.File(path, "a") as file:
        file["header"].attrs.update(
            psize=np.bytes_(str(np.radians(2 / DEGREE))), rf=np.bytes_("2.3e11")
        )
    assert assert_sky(path, (2, 2)).frequency_ghz == 230


def test_ehtim_text(tmp_path):
    lines = [
        "# SRC: M87",
        "# RF: 230.0 GHz",
        "# FOVX: 10 pix 0.000020 as",
        "# FOVY: 4 pix 0.000012 as",
    ]
    for row, column in np.ndindex(4, 10):
        lines += [
            f"{(4.5 - column) * 2e-6:.10f} {(1.5 - row) * 3e-6:.10f} {SKY[3 - row, column]:.10f}"
        ]
    (tmp_path / "a.txt").write_text("\r\n".join(lines))
    assert_sky(tmp_path / "a.txt")


@pytest.mark.parametrize(
    "array", [SKY, np.asfortranarray([SKY, SKY]), SKY.astype(">f4")[None, ..., None]]
)
def test_numpy_images_and_stacks(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    np.savez_compressed(tmp_path / "b.npz", anything=array)
    for name in "a.npy", "b.npz":
        assert_sky(tmp_path / name, (2, 2), fov_uas=20)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a pickle was loaded",)


def test_every_problem_is_told_at_once_by_file_and_cause(tmp_path):
    np.save(tmp_path / "nan.npy", SKY * np.nan)
    np.save(tmp_path / "blank.npy", SKY * 0)
    np.save(tmp_path / "objects.npy", np.array([Trap()]))
    (tmp_path / "plain.pkl").write_bytes(pickle.dumps(Trap()))
    (tmp_path / "other.dat").write_bytes(b"who knows")
    whole = write_fits(tmp_path / "cut.fits", np.ones((64, 64))).read_bytes()
    (tmp_path / "cut.fits").write_bytes(whole[:5000])
    with (tmp_path / "huge.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(KerrganError) as raised:
        read_images(tmp_path, fov_uas=20)
    causes = {
        "nan.npy": "NaN",
        "blank.npy": "is blank",
        "objects.npy": "pickle",
        "plain.pkl": "pickle",
        "other.dat": "not FITS",
        "cut.fits": "truncated",
        "huge.npy": "4096",
    }
    for name, cause in causes.items():
        assert any(name in line and cause in line for line in str(raised.value).splitlines()), name


def test_stray_files_do_no_harm(tmp_path):
    write_fits(tmp_path / "a.fits", SKY)
    for name in ".DS_Store", "._a.fits", "README", "notes.TXT", "job.sbatch", "fluxes.csv":
        (tmp_path / name).write_text("time,flux\n1,2\n")
    assert len(read_images(tmp_path)) == 1
