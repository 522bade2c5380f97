"""Measurements of speed and accuracy. docs/figures.md holds their results."""
