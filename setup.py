import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
INCEPTION = ["huggingface_hub>=0.30,<3", "safetensors>=0.4,<1"]
JAX = ["jax>=0.10,<1"]

setup(
    name="kerrgan",
    version=re.findall(r'__version__ = "(.+)"', (HERE / "kerrgan/__init__.py").read_text())[0],
    description="A Keras model zoo for black-hole astrophysics",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    packages=find_packages(include=["kerrgan", "kerrgan.*"]),
    package_data={"kerrgan": ["py.typed", "zoo/*.json", "zoo/*/*"]},
    python_requires=">=3.11",
    install_requires=[
        "astropy>=7,<9",
        "click>=8.2,<9",
        "filelock>=3.13,<5",
        "h5py>=3.11,<4",
        "importlib_resources>=6,<8",  # tensorflow-datasets needs it, but does not say so
        "keras>=3.16,<4",
        "matplotlib>=3.9,<4",
        "numba>=0.61,<1",
        "numpy>=2.2,<3",
        "scipy>=1.14,<2",
        "tensorboard>=2.20,<3",
        "tensorflow>=2.21,<3",
        "tensorflow-datasets>=4.9.10,<5",
        "tensorflow-serving-api>=2.21,<3",
        "tqdm>=4.66,<5",
    ],
    extras_require={
        "cuda": ["tensorflow[and-cuda]>=2.21,<3"],
        "inception": INCEPTION,
        "jax": JAX,
        "test": [*INCEPTION, *JAX, "ehtim", "hypothesis", "mypy", "pytest", "pytest-xdist", "ruff"],
    },
    entry_points={"console_scripts": ["kerrgan = kerrgan.cli:main"]},
)
