import os
import shutil

import numpy as np
import pytest
import toys

from kerrgan import KerrganError
from kerrgan.library import catalogue
from kerrgan.library.files import Files
from kerrgan.library.library import Library
from kerrgan.library.selection import Selection
from kerrgan.sky.reading import Reader


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("KERRGAN_HOME", str(tmp_path / "home"))


def paper_files(folder, spin="0.50", inclination=163, frequencies=(230, 345), blur=0, frames=12):
    folder.mkdir(exist_ok=True)
    for frame in range(frames):
        for ghz in frequencies:
            name = f"M87_SANE_a={spin}_inc={inclination}_Rhigh=005_freq={ghz}"
            name += f"_fr{frame:03}_blur{blur:03}.npy"
            np.save(folder / name, toys.crescent(40, north=20) * (frame + 1) * 230 / ghz)
    return folder


def build(folder, *choices, pair=False):
    return catalogue.open_library(
        Files(folder, Reader({"fov_uas": 160}), Selection.parse(choices, pair), 32)
    )


def test_frequencies_become_channels_and_flux_is_kept(tmp_path):
    library = build(paper_files(tmp_path / "paper"))
    fluxes = library.images().sum(axis=(1, 2))
    np.testing.assert_allclose(fluxes, np.outer(np.arange(1, 13), [1, 230 / 345]), rtol=1e-5)
    assert (library.provenance.flow, library.provenance.inclination_deg) == ("SANE", 163)


def test_blurred_copies_are_not_pooled(tmp_path):
    folder = paper_files(paper_files(tmp_path / "paper"), blur=20)
    with pytest.raises(
        KerrganError, match=r"differ in blur_uas: 0 \(24 images\), 20 .*--select blur_uas="
    ):
        build(folder)
    assert len(build(folder, ("blur", "0"))) == 12


def test_inclinations_are_paired_only_when_asked(tmp_path, caplog):
    folder = paper_files(paper_files(tmp_path / "paper"), spin="-0.50", inclination=17)
    with pytest.raises(KerrganError, match="differ in inclination_deg"):
        build(folder)
    assert set(build(folder, ("inclination", "163")).spins) == {0.5}
    assert "removes every image of spin -0.5" in caplog.text
    retrograde, prograde = (build(folder, pair=True).with_spin(a).images() for a in (-0.5, 0.5))
    np.testing.assert_allclose(retrograde, prograde[:, ::-1], atol=1e-6)


def test_what_keeps_files_from_being_a_library_is_told_together(tmp_path):
    folder = paper_files(paper_files(tmp_path / "paper"), spin="0.00", frames=3)
    next(folder.glob("*0.50*345_fr004*")).unlink()
    shutil.copy(file := next(folder.glob("*0.50*230_fr005*")), file.with_name(f"copy_{file.name}"))
    shutil.copy(file, file.with_name(file.name.replace("fr005", "fr009")))
    with pytest.raises(KerrganError) as raised:
        build(folder)
    for cause in "no image at 345 GHz", "too few frames", "same spin, R_high", "same pixels":
        assert cause in str(raised.value)


def test_a_changed_file_is_noticed_even_with_its_date_put_back(tmp_path):
    folder = paper_files(tmp_path / "paper")
    before, file = build(folder).fingerprint, min(folder.iterdir())
    dates = file.stat().st_atime_ns, file.stat().st_mtime_ns
    np.save(file, 0.5 * np.load(file))
    os.utime(file, ns=dates)
    assert catalogue.open_named("paper").fingerprint != before


def test_folders_of_one_name_stay_apart(tmp_path):
    first, second = (
        catalogue.open_library(toys.write_stacks(tmp_path / str(a) / "lib", [a]))
        for a in (0.1, 0.2)
    )
    assert (first.provenance.name, second.provenance.name) == ("lib", "lib_2")
    assert set(catalogue.open_named("lib").spins) == {0.1}


def test_a_damaged_cache_is_rebuilt(tmp_path):
    library = build(folder := paper_files(tmp_path / "paper"))
    images = library.images()
    os.truncate(library.folder / "pixels.npy", 1000)
    with pytest.raises(KerrganError, match="damaged"):
        Library.open(library.folder)
    np.testing.assert_array_equal(build(folder).images(), images)


def test_a_library_from_a_later_release_is_refused(tmp_path):
    record = toys.library(tmp_path / "toy", 32, 12).folder / "library.json"
    record.write_text(record.read_text().replace('"format": 1', '"format": 99'))
    with pytest.raises(KerrganError, match="upgrade kerrgan"):
        Library.open(record.parent)
