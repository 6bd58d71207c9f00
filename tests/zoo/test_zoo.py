"""The shipped models, which also hold later releases to what their design draws."""

import numpy as np
import pytest
from google.protobuf import text_format
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

import kerrgan
from kerrgan.models import store
from kerrgan.physics.constants import M87
from kerrgan.physics.kerr import ring_circle
from kerrgan.sky.ring import find_ring

RHIGHS = 1, 5, 10, 20, 40, 80, 160


@pytest.mark.parametrize("rhigh", RHIGHS)
def test_each_model_is_small_honest_and_puts_its_ring_where_kerr_does(rhigh):
    name = f"standin-rhigh{rhigh}"
    assert sum(file.stat().st_size for file in store.locate(name).iterdir()) < 2e6
    model = kerrgan.load(name)
    assert model.card.rhigh == rhigh
    assert "not GRMHD" in model.card.data.origin
    mean = model.generate(0.64, 32, seed=0).mean(axis=0)[..., 0]
    assert mean.sum() == pytest.approx(0.5, rel=0.2)
    x, y, radius = (
        np.array(find_ring(mean)) * 1.25 - np.array(ring_circle(0.64, 163)) * M87.uas_per_m
    )
    assert np.hypot(x, y) < 1
    assert 0.5 < radius < 1.5  # as in true renders, about 1 µas outside the critical curve


def test_a_stored_model_draws_what_it_always_has():
    images = kerrgan.load("standin-rhigh1").generate([-0.7, 0.64], seed=0)
    assert images.sum(axis=(1, 2)).ravel() == pytest.approx(
        [0.3564, 0.1079, 0.6312, 0.269], rel=1e-3
    )
    assert images[:, 64, 40:56:5, 0].ravel() == pytest.approx(
        [0.0001245, 0.0001703, 7.442e-06, 2.937e-09, 0.0003233, 0.0004823, 0.000748, 4.594e-06],
        rel=1e-2,
        abs=1e-7,
    )


def test_the_whole_zoo_is_laid_out_for_serving(command, tmp_path, monkeypatch, request):
    names = list(store.shipped())
    committed = (request.config.rootpath / "export/models.config").read_text()
    assert [
        c.name for c in text_format.Parse(committed, ModelServerConfig()).model_config_list.config
    ] == names
    monkeypatch.setattr(store, "shipped", lambda: {name: store.ZOO / name for name in names[:2]})
    command("export", "zoo", 'a "folder"')
    written = text_format.Parse(
        (tmp_path / 'a "folder"/models.config').read_text(), ModelServerConfig()
    )
    for name, config in zip(names[:2], written.model_config_list.config, strict=True):
        assert config.name == name
        assert (tmp_path / config.base_path / "1/saved_model.pb").exists()
