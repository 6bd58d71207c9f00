import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
INCEPTION = ["huggingface_hub>=2.10,<3", "safetensors>=0.8,<1"]
JAX = ["jax>=0.12,<1"]

setup(
    name="kerrgan",
    version=re.findall(r'__version__ = "(.+)"', (HERE / "kerrgan/__init__.py").read_text())[0],
    description="A Keras model zoo for black-hole astrophysics",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    packages=find_packages(include=["kerrgan", "kerrgan.*"]),
    package_data={"kerrgan": ["py.typed", "zoo/*.json", "zoo/*/*"]},
    python_requires=">=3.14",
    install_requires=[
        "astropy>=8.0,<9",
        "click>=8.5,<9",
        "filelock>=4.7,<5",
        "h5py>=3.15,<4",
        "importlib_resources>=7.1,<8",  # tensorflow-datasets needs it, but does not say so
        "keras>=3.16,<4",
        "matplotlib>=3.11,<4",
        "numba>=0.68,<1",
        "numpy>=2.5,<3",
        "scipy>=1.18,<2",
        "tensorboard>=2.22,<3",
        "tensorflow>=2.22,<3",
        "tensorflow-datasets>=4.9.10,<5",
        "tensorflow-serving-api>=2.22,<3",
        "tqdm>=4.70,<5",
    ],
    extras_require={
        "cuda": ["tensorflow[and-cuda]>=2.22,<3"],
        "inception": INCEPTION,
        "jax": JAX,
        "test": [*INCEPTION, *JAX, "ehtim", "hypothesis", "mypy", "pytest", "pytest-xdist", "ruff"],
    },
    entry_points={"console_scripts": ["kerrgan = kerrgan.cli:main"]},
)
