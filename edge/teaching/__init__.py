"""Learning on the board, from handfuls poured past the camera."""
