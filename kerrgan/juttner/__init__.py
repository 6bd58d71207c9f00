"""The Maxwell-Jüttner distribution of kinetic energy x = γ − 1, at temperature Θ = kT/mc².

`sample` and `sample_momenta` draw from it. `pdf`, `cdf`, `ppf`, `mean` and the other methods of
a scipy.stats distribution take Θ as their shape parameter. Nothing here imports TensorFlow.
"""

from typing import Any

from kerrgan.juttner.sampling import sample, sample_momenta

__all__ = ["sample", "sample_momenta"]

_METHODS = "pdf logpdf cdf logcdf sf logsf ppf isf mean median var std moment stats interval"


def __getattr__(name: str) -> Any:
    if name == "distribution" or name in _METHODS.split():
        from kerrgan.juttner.law import distribution  # scipy.stats is slow to import

        return distribution if name == "distribution" else getattr(distribution, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
