"""The camera's picture in letters."""

import cv2
import numpy as np

from edge.console.looking import picture
from edge.console.seat import Seat
from edge.console.talk import Facts, Talk
from edge.phrases import _
from edge.typed import Words

_SHADES = np.array(list("@#%*+=-:. "))  # black to white
_HUES = np.array(list("RYYGGGBBBBRR"))  # in steps of 30 degrees, from just before red


def in_letters(frame: np.ndarray, columns: int) -> list[str]:
    rows = max(round(columns * frame.shape[0] / frame.shape[1] / 2), 1)  # a letter is twice as tall as wide
    small = cv2.resize(frame, (columns, rows), interpolation=cv2.INTER_AREA)
    hue, saturation, value = cv2.split(cv2.cvtColor(small, cv2.COLOR_BGR2HSV))
    shades = _SHADES[small.mean(axis=2).astype(int) * len(_SHADES) // 256]
    letters = np.where((saturation > 80) & (value > 40), _HUES[(2 * hue.astype(int) + 5) // 30 % 12], shades)
    return ["".join(row) for row in letters]


def view(seat: Seat, words: Words) -> Talk[None]:
    columns = words.whole_number(16, 160) if words else 64
    words.end()
    frame = yield from picture(seat.desk)
    level, clipped = float(np.median(frame[::8, ::8])), float(np.mean(frame[::4, ::4].max(axis=2) == 255))
    yield Facts({"level": level, "clipped": clipped})
    edge = f"+{'-' * columns}+"
    yield from (edge, *(f"|{row}|" for row in in_letters(frame, columns)), edge)
    yield _("@ is black. R is red, Y yellow, G green, B blue.")
    yield _("Level {:.0f} of 255; {:.1%} is too bright.", level, clipped)
