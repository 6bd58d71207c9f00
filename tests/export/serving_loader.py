"""Runs a SavedModel through the C++ loader that TF Serving uses, with no Python TensorFlow.

`tf.saved_model.load` accepts exports that this loader rejects.
Usage: serving_loader.py FOLDER OUTPUT_TENSOR INPUTS.npz RESULT.npy
"""

import ctypes as c
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np

folder, output, inputs, result = sys.argv[1:]
home = Path(find_spec("tensorflow").origin).parent
c.CDLL(str(home / "libtensorflow_framework.so.2"), c.RTLD_GLOBAL)
library = c.CDLL(str(home / "libtensorflow_cc.so.2"), c.RTLD_GLOBAL)
library._ZN10tensorflow21DisableXlaCompilationEv()


class Port(c.Structure):
    _fields_ = (("operation", c.c_void_p), ("index", c.c_int))


def call(name, *arguments, gives=c.c_void_p):
    function = getattr(library, f"TF_{name}")
    function.restype = gives
    value = function(*arguments)
    return c.c_void_p(value) if gives is c.c_void_p else value


def check():
    if call("GetCode", status, gives=c.c_int):
        sys.exit(call("Message", status, gives=c.c_char_p).decode())


def port(name):
    operation, index = name.split(":")
    return Port(call("GraphOperationByName", graph, operation.encode()), int(index))


def tensor(array):
    shape = (c.c_int64 * array.ndim)(*array.shape)
    made = call("AllocateTensor", 1, shape, array.ndim, c.c_size_t(array.nbytes))  # 1 is float32
    c.memmove(call("TensorData", made), array.tobytes(), array.nbytes)
    return made


status, graph, tags = call("NewStatus"), call("NewGraph"), (c.c_char_p * 1)(b"serve")
options = call("NewSessionOptions")
session = call(
    "LoadSessionFromSavedModel", options, None, folder.encode(), tags, 1, graph, None, status
)
check()
feeds = np.load(inputs)
ports = (Port * len(feeds))(*map(port, feeds))
values, answer = (c.c_void_p * len(feeds))(*map(tensor, feeds.values())), c.c_void_p()
fetch = c.byref(port(output)), c.byref(answer), 1
call("SessionRun", session, None, ports, values, len(feeds), *fetch, None, 0, None, status)
check()
data = c.string_at(call("TensorData", answer), call("TensorByteSize", answer, gives=c.c_size_t))
np.save(result, np.frombuffer(data, np.float32))
