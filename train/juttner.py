"""Train and export a Maxwell-Jüttner generator: `kerrgan train-juttner`."""

from kerrgan.cli import main

if __name__ == "__main__":
    main("train-juttner")
