"""From a frame to a row of features per object."""
