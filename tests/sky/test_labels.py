import numpy as np
import pytest

from kerrgan import KerrganError, read_images


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        np.save(file, np.arange(1.0, 17).reshape(4, 4))
    return path


def labels(image):
    return (
        image.spin,
        image.rhigh,
        image.frequency_ghz,
        image.inclination_deg,
        image.flow,
        image.frame,
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "M87_SANE_a=-0.50_inc=163_Rhigh=001_freq=230_fr007_blur000.npy",
            (-0.5, 1, 230, 163, "SANE", 7),
        ),
        ("image_a+0.94_1000_163_0_230.e9_6.2e9_7.791e+24_10.dat", (0.94, 10, 230, 163, None, 1000)),
        (
            "Ma+0.5/M_6.2e9/i_163_PA_0/Rhigh_1/f_230/image_Ma+0.5_1156_163_0_230.e9_6.2e9_5.61134e+24_1_320_320.h5",
            (0.5, 1, 230, 163, "MAD", 1156),
        ),
        ("230GHz/Sa-0.94_w3/img_s01000_Rh160_i30.h5", (-0.94, 160, 230, 30, "SANE", 1000)),
        (
            "SgrA_MAD_a0.5_i30_Rh40_Rl01_sigc01_snorm2.4_t1500_f230GHz.fits",
            (0.5, 40, 230, 30, "MAD", 1500),
        ),
        ("SgrA_SANE_a-0.5_230_Rhigh10_inc50_0012.fits", (-0.5, 10, 230, 50, "SANE", 12)),
        (
            "MAD_a0.9375/Rhigh_40_Inclination_10/MAD_a0.9375_2001.h5",
            (0.9375, 40, None, 10, "MAD", 2001),
        ),
        (
            "SANE_a+0.94_R40.0_inc163.00_dump5500_nu213.000000.h5",
            (0.94, 40, 213, 163, "SANE", 5500),
        ),
        ("MADa+0.94inc17rhigh20freq229.1.fits", (0.94, 20, 229.1, 17, "MAD", None)),
        ("data1/alma0.npy", (None, None, None, None, None, 0)),
    ],
)
def test_the_fields_names(tmp_path, name, expected):
    assert labels(read_images(touch(tmp_path / name), fov_uas=160)[0]) == expected


def test_frames_are_ordered_by_number_not_by_spelling(tmp_path):
    for frame in 10, 9, 100:
        touch(tmp_path / f"spin0.5/out_{frame}.npy")
    images = read_images(tmp_path, pattern="spin{spin}/out_{frame}", fov_uas=160)
    assert [(image.spin, image.frame) for image in images] == [(0.5, 9), (0.5, 10), (0.5, 100)]


def test_sources_that_disagree_are_an_error_until_the_user_decides(tmp_path, caplog):
    path = touch(tmp_path / "a+0.5/img_a-0.5.npy")
    with pytest.raises(KerrganError, match=r"spin is -0.5 in its name but 0.5 in the folder"):
        read_images(path, fov_uas=160)
    assert read_images(path, fov_uas=160, spin=0.5)[0].spin == 0.5
    assert "overrides" in caplog.text


def test_a_turn_by_the_sign_of_the_spin_is_undone(tmp_path):
    sky = np.arange(1.0, 17).reshape(4, 4)
    np.save(tmp_path / "a+0.5.npy", np.rot90(sky, -1))
    np.save(tmp_path / "a-0.5.npy", np.rot90(sky, 1))
    for image in read_images(tmp_path, fov_uas=160, turned_by_spin_deg=90):
        np.testing.assert_array_equal(image.pixels, sky)


CLEAN = "file,spin,rhigh,freq_ghz,fov_uas\nx.npy,-0.5,10,230,160\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("-0.5", "-0,5"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ", 4),
        CLEAN.replace(",", "  "),
        "My library,,,,\n\n" + CLEAN + ",,,,\n",
        'File, Spin ,R_high,Freq (GHz),FOV (µas),notes\n"x.npy",−0.5,10.0,2.3E+02,160,"a, b"\n',
    ],
)
def test_a_manifest_as_a_spreadsheet_saves_it(tmp_path, text):
    touch(tmp_path / "x.npy")
    (tmp_path / "list.CSV").write_text(text, encoding="utf-8", newline="")
    for path in tmp_path / "list.CSV", tmp_path:
        (image,) = read_images(path)
        assert (*labels(image)[:3], image.fov_uas) == (-0.5, 10, 230, (160, 160))


def test_the_authors_index(tmp_path):
    name = "M87_SANE_a=0.50_inc=163_Rhigh=005_freq=345_fr003"
    touch(tmp_path / f"{name}_blur000.npy")
    rows = [f"{i},{name},0.5,5,345,3,{90 * i}" for i in range(2)]
    (tmp_path / "data.csv").write_text("\n".join([",id,a,R_high,freq,frame,rotation", *rows]))
    (image,) = read_images(tmp_path / "data.csv", fov_uas=160)
    assert labels(image) == (0.5, 5, 345, 163, "SANE", 3)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("y.npy,0,1,230,160", "line 3: there is no file"),
        ("x.npy,2,1,230,160", "line 3: spin cannot be"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    touch(tmp_path / "x.npy")
    (tmp_path / "list.csv").write_text(CLEAN + row)
    with pytest.raises(KerrganError, match=cause):
        read_images(tmp_path / "list.csv")
