"""Ask TF Serving for an image over REST: client.py http://localhost:8501 standin-rhigh5 0.64"""

import json
import sys
from urllib.parse import quote
from urllib.request import urlopen

import numpy as np


def sample(server: str, model: str, spin: float, seed: int = 0) -> np.ndarray:
    """(rows, columns, frequencies) in Jy/pixel, with row 0 south and column 0 east."""
    instance = {"seed": seed, "spin": spin, "position_angle": 0.0}
    body = json.dumps({"signature_name": "sample", "instances": [instance]}).encode()
    with urlopen(f"{server}/v1/models/{quote(model)}:predict", body) as response:
        return np.array(json.load(response)["predictions"][0], np.float32)


if __name__ == "__main__":
    image = sample(sys.argv[1], sys.argv[2], float(sys.argv[3]))
    print(f"An image of shape {image.shape}, with fluxes of {image.sum(axis=(0, 1))} Jy")
