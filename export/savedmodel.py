"""Add a SavedModel for TF Serving: `kerrgan export`."""

from kerrgan.cli import main

if __name__ == "__main__":
    main("export")
