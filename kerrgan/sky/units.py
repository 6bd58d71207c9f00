"""Converting any unit of brightness to Jy/pixel."""

import math
import re
from functools import lru_cache

from kerrgan.errors import KerrganError

JY_PER_PIXEL = "Jy/pixel"
_WORDS = "Jy pixel pix beam sr arcsec mas uas deg erg cm Hz s"
_SPELLINGS = {word.casefold(): word for word in _WORDS.split()}
_SPELLINGS |= {"kelvin": "K", "k": "K", "px": "pixel", "pixels": "pixel", "jansky": "Jy"}


@lru_cache(maxsize=64)
def to_jy_per_pixel(
    unit: str, pixel_area_uas2: float, frequency_ghz: float | None, beam_uas: float | None
) -> float:
    """The factor that turns values in `unit` into Jy/pixel."""
    if unit.casefold() == JY_PER_PIXEL.casefold():
        return 1.0
    from astropy import units as u  # slow to import, and most files need no conversion

    if "MJY" in unit or "mjy" in unit:
        raise KerrganError(f"the unit {unit!r} could be mJy or MJy; say which with --unit")
    spelled = re.sub("[A-Za-z]+", lambda word: _SPELLINGS.get(word[0].casefold(), word[0]), unit)
    try:
        top, *below = spelled.split("/")
        given = u.Unit(top) / math.prod(map(u.Unit, below), start=u.one)
    except ValueError:
        raise KerrganError(f"{unit!r} is not a unit that astropy knows; give --unit") from None

    area = pixel_area_uas2 * u.uas**2
    if u.beam in given.bases:
        if not beam_uas:
            raise KerrganError(f"{unit} needs the beam: BMAJ and BMIN, or --label blur_uas=...")
        value = given * u.beam / (math.pi / (4 * math.log(2)) * (beam_uas * u.uas) ** 2)
    elif u.pix in given.bases:
        value = given * u.pix / area
    else:
        value = 1 * given / area if given.is_equivalent(u.Jy) else 1 * given
    equivalencies = []
    if given.is_equivalent(u.K):
        if frequency_ghz is None:
            raise KerrganError(f"{unit} needs the frequency; give --label frequency_ghz=...")
        equivalencies = u.brightness_temperature(frequency_ghz * u.GHz)
    try:
        return float((value.to(u.Jy / u.sr, equivalencies) * area).to_value(u.Jy))
    except u.UnitConversionError:
        raise KerrganError(f"{unit!r} is not a unit of brightness; give --unit") from None
