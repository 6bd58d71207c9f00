"""Starting Keras and its backend: with the fast kernels on, and without their greetings."""

import logging
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def start_keras(first: Callable[[], object] = lambda: None) -> None:
    """`first` runs after the import, and before any device is touched."""
    if "keras" in sys.modules:
        return
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # a third faster, but off by default on AMD
    with _muted_stderr():
        import keras

        logging.getLogger("tensorflow").setLevel(
            logging.ERROR
        )  # it warns that each phase is traced
        first()
        keras.ops.zeros(1)  # the search for devices reports too


def uses_tensorflow() -> bool:
    import keras

    return bool(keras.backend.backend() == "tensorflow")


def has_accelerator() -> bool:
    import keras

    return any(not device.startswith("cpu") for device in keras.distribution.list_devices())


@contextmanager
def file_errors(target: object) -> Iterator[None]:
    """TensorFlow reports a full disk with errors of its own. Make them the usual kind."""
    import tensorflow as tf

    try:
        yield
    except tf.errors.OpError as error:
        raise OSError(f"cannot write {target}: {error.message.splitlines()[0][-200:]}") from None


@contextmanager
def _muted_stderr() -> Iterator[None]:
    """TensorFlow's C++ logs its first lines before it reads any setting. They show on failure."""
    sys.stderr.flush()
    with tempfile.TemporaryFile() as held, os.fdopen(os.dup(2), "wb") as original:
        os.dup2(held.fileno(), 2)
        try:
            yield
        except Exception:
            held.seek(0)
            original.write(held.read())
            raise
        finally:
            os.dup2(original.fileno(), 2)
