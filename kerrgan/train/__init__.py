"""Presets, run folders, and the one loop that trains every model."""
