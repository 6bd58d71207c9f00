import numpy as np
import pytest

from kerrgan.physics.camera import Camera
from kerrgan.physics.constants import Source
from kerrgan.physics.kerr import Metric, critical_curve, horizon_radius, isco_radius
from kerrgan.physics.rays import trace
from kerrgan.physics.transfer import render

GOLD = Source(radius_cm=6.0e11, distance_cm=2.4e22)


@pytest.mark.parametrize(
    ("spin", "opacity", "alpha", "height", "momentum", "flux_jy"),
    [
        (0.9, 0, -3, 0, 0, 1.6465),
        (0.0, 0, -2, 0, 1, 1.4360),
        (0.9, 0, 0, 10 / 3, 1, 0.4418),
        (0.9, 1e5, 0, 10 / 3, 1, 0.2710),
        (0.9, 1e6, 0, 100 / 3, 1, 0.0255),
    ],
)
def test_the_fluxes_of_gold_et_al_2020(spin, opacity, alpha, height, momentum, flux_jy):
    rays = trace(spin, Camera(60, 30, 40), outer_radius=60, step=0.02)
    metric, cylinder = Metric.at(spin, rays.r, rays.mu), rays.r * np.sqrt(1 - rays.mu**2)
    specific = momentum * cylinder**1.5 / (1 + cylinder)
    speed = metric.lapse * specific / (metric.circle * (1 - metric.drag * specific))
    redshift = rays.redshift(np.stack([0 * speed, 0 * speed, speed / np.sqrt(1 - speed**2)]))
    density = np.exp(-((rays.r / 10) ** 2 + (height * rays.mu) ** 2) / 2)
    emission = 3e-18 * GOLD.radius_cm * density * redshift**-alpha
    absorption = opacity * emission * redshift**-2.5

    def medium(run):
        return tuple(x[run, None].astype(np.float32) for x in (emission, absorption))

    assert render(rays, redshift, medium, GOLD).sum() == pytest.approx(flux_jy, rel=0.01)


@pytest.mark.parametrize(
    ("spin", "inclination", "left", "right", "top"),
    [
        (0, 40, -5.196, 5.196, 5.196),
        (0.5, 17, -4.819, 5.421, 5.127),
        (0.94, 163, -4.226, 5.506, 4.917),
        (-0.94, 17, -5.506, 4.226, 4.917),
        (0.9, 60, -3.096, 6.589, 5.135),
        (0.9, 90, -2.844, 6.832, 5.196),
    ],
)
def test_the_critical_curve_has_its_known_extent(spin, inclination, left, right, top):
    x, y = critical_curve(spin, inclination).T
    assert [x.min(), x.max(), y.max()] == pytest.approx([left, right, top], abs=0.002)


@pytest.mark.parametrize(
    ("spin", "inclination"),
    [(0, 163), (0.94, 163), (0.9999, 60), (-0.9999, 90), (0.7, 0), (0.7, 180)],
)
def test_traced_rays_fall_in_exactly_inside_the_critical_curve(spin, inclination):
    camera = Camera(inclination, 16, 48)
    rays, place = trace(spin, camera, outer_radius=30), camera.aim(spin)[0] @ [1, 1j]
    fell_in = rays.r[rays.first[1:] - 1] < horizon_radius(spin) + 0.5
    curve = critical_curve(spin, inclination) @ [1, 1j]
    beyond = abs(place) - np.interp(np.angle(place), np.angle(curve), abs(curve), period=2 * np.pi)
    clear = abs(beyond) > camera.pixel_m / 4
    assert np.array_equal(fell_in[clear], beyond[clear] < 0)


def test_the_innermost_stable_orbit():
    assert [isco_radius(a) for a in (-1, 0, 1)] == pytest.approx([9, 6, 1])
