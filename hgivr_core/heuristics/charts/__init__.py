"""Parses an English question about a chart into a computation over its printed values."""
