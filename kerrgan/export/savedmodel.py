"""Writing numbered SavedModels, so that a server that polls the folder never sees half of one."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

import kerrgan
from kerrgan.errors import KerrganError
from kerrgan.export.signatures import Endpoint, endpoints
from kerrgan.models.store import FORMAT
from kerrgan.runtime import file_errors, uses_tensorflow
from kerrgan.storage import exclusive, staged, write_record


def export(model: Any, base: Path) -> Path:
    """Write `model` as the next version under `base`, and return that folder."""
    if not uses_tensorflow():
        raise KerrganError("TF Serving cannot load what JAX exports; set KERAS_BACKEND=tensorflow")
    signatures = endpoints(model)
    archive = keras.export.ExportArchive()
    archive.track(model)
    for name, endpoint in signatures.items():
        archive.add_endpoint(name, endpoint.function, endpoint.specs)
    with exclusive(base, wait=True):
        versions = [int(path.name) for path in base.iterdir() if path.name.isdecimal()]
        target = base / str(max(versions, default=0) + 1)
        with staged(target) as draft, file_errors(target):
            archive.write_out(str(draft), verbose=False)
            provenance = {"kerrgan": kerrgan.__version__, "kind": model.kind, **model.record()}
            write_record(draft / "assets.extra" / "provenance.json", FORMAT, provenance)
            _write_warm_up(draft / "assets.extra" / "tf_serving_warmup_requests", signatures)
    return target


def write_config(path: Path, bases: Iterable[Path]) -> None:
    """A config for TF Serving that names each model after its folder."""
    config = ModelServerConfig()
    for base in bases:
        config.model_config_list.config.add(
            name=base.name, base_path=str(base.resolve()), model_platform="tensorflow"
        )
    with staged(path) as draft:
        draft.write_text(str(config), encoding="utf-8")


def _write_warm_up(path: Path, signatures: dict[str, Endpoint]) -> None:
    with tf.io.TFRecordWriter(str(path)) as writer:
        for name, endpoint in signatures.items():
            if endpoint.example:
                log = prediction_log_pb2.PredictionLog()
                request = log.predict_log.request
                request.model_spec.signature_name = name
                for key, value in endpoint.example.items():
                    request.inputs[key].CopyFrom(tf.make_tensor_proto(value))
                writer.write(log.SerializeToString())
