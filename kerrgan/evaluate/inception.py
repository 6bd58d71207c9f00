"""InceptionV3's features, with torchvision's ImageNet weights as timm publishes them."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kerrgan.errors import KerrganError

WEIGHTS = "timm/inception_v3.tv_in1k"
_SIDE, _BATCH = 299, 16


def fetch_weights() -> dict[str, NDArray]:
    """Download them once. This imports no Keras, so it can be checked before any work starts."""
    instead = "or use --extractor physical"
    try:
        import huggingface_hub
        from safetensors.numpy import load_file
    except ImportError:
        hint = "in the checkout, run pip install '.[inception]'"
        raise KerrganError(f"InceptionV3 needs an extra: {hint}, {instead}") from None
    try:
        path = huggingface_hub.try_to_load_from_cache(WEIGHTS, "model.safetensors")
        if not isinstance(path, str):
            path = huggingface_hub.hf_hub_download(WEIGHTS, "model.safetensors")
        return load_file(path)
    except Exception as error:  # the hub's client raises many unrelated kinds
        raise KerrganError(f"cannot get {WEIGHTS} ({error!r:.100}); retry, {instead}") from None


@cache
def network() -> Any:
    """Maps (n, 299, 299, 3) pictures in [-1, 1] to 2,048 features."""
    import keras
    from keras import layers

    model = keras.applications.InceptionV3(include_top=False, weights=None, pooling="avg")
    arrays = fetch_weights()

    def as_created(kind: type) -> list[Any]:
        chosen = [layer for layer in model.layers if isinstance(layer, kind)]
        return sorted(chosen, key=lambda layer: (len(layer.name), layer.name))

    names = [name.removesuffix(".conv.weight") for name in arrays if name.endswith(".conv.weight")]
    names = [name for name in names if not name.startswith("Aux")]
    names.sort(key=lambda name: (name.split(".")[0], "pool" in name, "dbl" in name, name))
    pairs = zip(
        names, as_created(layers.Conv2D), as_created(layers.BatchNormalization), strict=True
    )
    for name, conv, norm in pairs:
        parts = "weight", "bias", "running_mean", "running_var"
        scale, offset, mean, variance = (arrays[f"{name}.bn.{part}"] for part in parts)
        # Keras's version has no scale in its batch norms, so the kernels take it.
        conv.set_weights([arrays[f"{name}.conv.weight"].transpose(2, 3, 1, 0) * scale])
        norm.set_weights([offset, mean * scale, variance])

    def as_trained(layer: Any) -> Any:
        """These weights expect average pools to count their padding."""
        if not isinstance(layer, layers.AveragePooling2D):
            return layer
        return layers.Pipeline([layers.ZeroPadding2D(1), layers.AveragePooling2D(3, 1)])

    return keras.models.clone_model(model, clone_function=as_trained)


class Inception:
    """Features of the first frequency, drawn in grey on a scale that `real` frames set."""

    name = f"InceptionV3 ({WEIGHTS})"

    def __init__(self, real: NDArray) -> None:
        self.white = np.median(real[..., 0].max(axis=(1, 2)))

    def __call__(self, images: NDArray) -> NDArray:
        from keras import ops

        grey = 2 * np.clip(images[:, ::-1, :, :1] / self.white, 0, 1) - 1
        features = []
        for start in range(0, len(grey), _BATCH):
            large = ops.image.resize(grey[start : start + _BATCH], (_SIDE, _SIDE))
            features.append(network().predict_on_batch(ops.tile(large, [1, 1, 1, 3])))
        return np.concatenate(features)
