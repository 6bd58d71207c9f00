"""Measuring images, and how far generated ones are from real ones."""
