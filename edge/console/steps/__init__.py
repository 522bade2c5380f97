"""The steps of guided calibration. Each stores its result only at its end, in one change."""
