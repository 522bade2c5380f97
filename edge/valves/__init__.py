"""Timed outputs. Nothing here imports numpy, so that the valve process stays small."""
