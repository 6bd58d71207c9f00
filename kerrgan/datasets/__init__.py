"""TensorFlow Datasets' view of the libraries. Importing this registers `eht_grmhd`."""

from kerrgan.datasets.builder import EhtGrmhd, package

__all__ = ["EhtGrmhd", "package"]
