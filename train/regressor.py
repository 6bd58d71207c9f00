"""Train and export a spin estimator: `kerrgan train-regressor`."""

from kerrgan.cli import main

if __name__ == "__main__":
    main("train-regressor")
