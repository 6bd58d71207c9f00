"""Model folders: `model.json` says what a model is, and `weights.npz` holds its numbers.

Loading one builds a class of ours from those settings, so it runs none of its author's code.
"""

import hashlib
from collections.abc import Collection
from importlib import import_module
from pathlib import Path
from typing import Any

from kerrgan.errors import KerrganError
from kerrgan.models.weights import load_arrays, save_arrays
from kerrgan.storage import read_record, staged, write_record

FORMAT = 1
ZOO = Path(__file__).parents[1] / "zoo"
_CLASSES = {
    "image generator": ("kerrgan.models.generator", "ImageGenerator"),
    "spin estimator": ("kerrgan.models.estimator", "SpinEstimator"),
    "Maxwell-Jüttner transport map": ("kerrgan.models.juttner_transport", "TransportGenerator"),
    "Maxwell-Jüttner GAN": ("kerrgan.models.juttner_gan", "BlockGenerator"),
}


def save_model(folder: Path, model: Any) -> None:
    with staged(folder) as draft:
        write_record(draft / "model.json", FORMAT, {"kind": model.kind, "card": model.record()})
        save_arrays(draft / "weights.npz", {"weights": model.get_weights()})


def shipped() -> dict[str, Path]:
    folders = [file.parent for file in ZOO.glob("*/model.json")]
    return {path.name: path for path in sorted(folders, key=lambda p: (len(p.name), p.name))}


def locate(model: str | Path) -> Path:
    """The model folder that a run folder, a model folder or a zoo name stands for."""
    path = Path(model).expanduser()
    for folder in [path / "model", path, shipped().get(str(model), path)]:
        if (folder / "model.json").is_file():
            return folder
    if (path / "run.json").is_file():
        raise KerrganError(f"the run in {path} has not finished; run its command again to resume")
    zoo = ", ".join(shipped())
    raise KerrganError(f"{model} is not a run folder, a model folder or a name in the zoo: {zoo}")


def describe(model: str | Path, kind: str | None = None) -> dict[str, Any]:
    """A model's `kind` and `card`, read without Keras."""
    record = read_record(locate(model) / "model.json", FORMAT)
    if record.get("kind") not in _CLASSES:
        raise KerrganError(f"{model} is an unknown kind of model: {record.get('kind')!r}")
    if kind not in (None, record["kind"]):
        raise KerrganError(f"{model} is a model of the kind '{record['kind']}', not '{kind}'")
    return record


def identity(model: str | Path, recorded: Collection[str] = ()) -> str:
    """A hash of a model's weights; or one that is `recorded`, if this zoo name once had it."""
    earlier = read_record(ZOO / "replaced.json", FORMAT).get(str(model), [])
    now = hashlib.sha256((locate(model) / "weights.npz").read_bytes()).hexdigest()[:16]
    return next((known for known in earlier if known in recorded), now)


def origin(model: str | Path) -> str:
    return str(describe(model)["card"]["data"]["origin"])


def load(model: str | Path, kind: str | None = None) -> Any:
    """Load a trained model from a run folder, a model folder or the zoo."""
    folder, record = locate(model), describe(model, kind)
    weights = load_arrays(folder / "weights.npz")
    module, name = _CLASSES[record["kind"]]
    try:
        loaded = getattr(import_module(module), name).from_record(record["card"])
        loaded.set_weights(weights["weights"])
    except KerrganError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise KerrganError(f"the model in {folder} is damaged: {error!r:.200}") from None
    return loaded
