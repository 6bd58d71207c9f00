"""Libraries of labelled frames on one grid: their storage, splits, sources and names."""
