"""The serial console: port -> editor -> session -> a command, which talks to the service through the desk."""

BAUD = 115_200
MAX_LINE = 200  # letters
