"""Kerr geometry, ray tracing, synchrotron emission and the stand-in flow.

Geometry is in Boyer-Lindquist coordinates with G = M = c = 1, and `mu` is cos(theta).
The disc always turns towards +phi; a negative spin makes it retrograde.
"""
