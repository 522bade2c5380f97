"""Frames and measurements in, lookup tables and rig geometry out. Pure functions."""
