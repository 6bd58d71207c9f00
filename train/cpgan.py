"""Train and export an image generator: `kerrgan train`."""

from kerrgan.cli import main

if __name__ == "__main__":
    main("train")
