"""The TFDS builder `eht_grmhd`, with one config for each library in the catalogue."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow_datasets as tfds

from kerrgan.library import catalogue
from kerrgan.library.library import Library
from kerrgan.library.splits import SPLITS
from kerrgan.runtime import file_errors
from kerrgan.storage import exclusive, staged

_DESCRIPTION = """Ray-traced images of black holes in Jy/pixel, with row 0 south and column 0 east.
Splits are blocks of time. Origin: {origin}."""


class _LocalInfo(tfds.core.DatasetInfo):
    def initialize_from_bucket(self) -> None:
        """TFDS would otherwise ask Google's storage about this dataset."""


class EhtGrmhd(tfds.core.GeneratorBasedBuilder):
    """Each library is a config; the default is the one that `kerrgan prepare` last ran on."""

    VERSION = tfds.core.Version("1.0.0")

    def __init__(self, *, config: str | None = None, **kwargs: Any) -> None:
        name = config or catalogue.default_name()
        self.library = catalogue.open_named(name)
        super().__init__(config=name, **kwargs)
        if self.is_prepared() and not self._is_current():
            with exclusive(Path(self.data_path).parent, wait=True):
                shutil.rmtree(self.data_path)
            # Start afresh: the stale dataset's features and splits have been read into `info`.
            library = self.library
            self.__dict__ = {}
            self.library = library
            super().__init__(config=name, **kwargs)

    @tfds.core.utils.classproperty
    @classmethod
    def builder_configs(cls) -> dict[str, tfds.core.BuilderConfig]:
        return {name: _config(name) for name in catalogue.names()}

    def download_and_prepare(self, **kwargs: Any) -> None:
        config = kwargs.pop("download_config", None) or tfds.download.DownloadConfig()
        config = config.replace(try_download_gcs=False)
        with exclusive(Path(self.data_path).parent, wait=True), file_errors(self.data_path):
            super().download_and_prepare(download_config=config, **kwargs)
        # This is how TFDS finds the default config in a process that has not imported kerrgan.
        with staged(Path(self.data_path).parents[1] / ".config" / "metadata.json") as draft:
            draft.write_text(json.dumps({"default_config_name": catalogue.default_name()}))

    def _is_current(self) -> bool:
        return bool(self.info.metadata.get("fingerprint") == self.library.fingerprint)

    def _info(self) -> tfds.core.DatasetInfo:
        provenance = self.library.provenance
        channels = len(provenance.frequencies_ghz)
        shape = provenance.size, provenance.size, channels
        features = {
            "image": tfds.features.Tensor(shape=shape, dtype=np.float32, encoding="bytes"),
            "frequencies_ghz": tfds.features.Tensor(shape=(channels,), dtype=np.float32),
            **dict.fromkeys(["spin", "rhigh", "inclination_deg", "fov_uas"], np.float32),
            "frame": np.int64,
            "flow": tfds.features.Text(),
            "origin": tfds.features.Text(),
        }
        return _LocalInfo(
            builder=self,
            description=_DESCRIPTION.format(origin=provenance.origin),
            features=tfds.features.FeaturesDict(features),
            supervised_keys=("image", "spin"),
            metadata=tfds.core.MetadataDict(
                fingerprint=self.library.fingerprint, **asdict(provenance)
            ),
            disable_shuffling=True,  # `_generate_examples` chooses the order
        )

    def _split_generators(self, dl_manager: Any) -> dict[str, Iterator[Any]]:
        return {split: self._generate_examples(self.library.split(split)) for split in SPLITS}

    def _generate_examples(self, frames: Library) -> Iterator[tuple[int, dict[str, Any]]]:
        provenance = frames.provenance
        inclination = provenance.inclination_deg
        shared = {
            "frequencies_ghz": np.array(provenance.frequencies_ghz, np.float32),
            "inclination_deg": np.nan if inclination is None else inclination,
            "fov_uas": provenance.fov_uas,
            "flow": provenance.flow or "",
            "origin": provenance.origin,
        }
        for place, row in enumerate(np.random.default_rng(0).permutation(len(frames))):
            # TFDS sorts a bucket at a time in memory, and a key's leading bits choose its bucket.
            key = (place << 128) // len(frames)
            labels = {name: frames.labels[name][row] for name in ("spin", "rhigh", "frame")}
            yield key, {"image": frames[row : row + 1].images()[0], **labels, **shared}


@cache
def _config(name: str) -> tfds.core.BuilderConfig:
    return tfds.core.BuilderConfig(name=name)


def package(library: Library) -> str:
    """Make `tfds.load` give this library, and return the name to load it by."""
    builder = EhtGrmhd(config=catalogue.register(library))
    builder.download_and_prepare()
    return f"{builder.name}/{builder.builder_config.name}"
