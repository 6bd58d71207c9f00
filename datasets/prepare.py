"""Build the TFDS dataset eht_grmhd: `kerrgan prepare`."""

from kerrgan.cli import main

if __name__ == "__main__":
    main("prepare")
