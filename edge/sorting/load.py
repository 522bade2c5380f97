"""How much of each frame's time its work takes, and what is left out when that is too much."""

from enum import IntEnum


class Shedding(IntEnum):
    """Each leaves out what the one before does, and more."""

    NOTHING = 0
    CHORES = 1  # most upkeep of the background, further views of an object, and collecting photos
    SPLITTING = 2  # so what touches is a clump, and is ejected
    JUDGING = 3  # an object that is never measured passes, and is counted


_FROM = 0.7, 0.85, 1.0  # shares of the time between frames
_HICCUP = 2.0  # no frame counts for more, so that one alone sheds nothing
_PATIENCE_NS = 1_000_000_000


class Load:
    def __init__(self, period_ns: int) -> None:
        self._period_ns, self.shed_frames = period_ns, 0
        self.forget()

    def forget(self) -> None:
        self._share, self._strain_ns, self.shedding = 0.0, 0, Shedding.NOTHING

    def note(self, work_ns: int) -> None:
        """Take in how long a frame took."""
        self._share += (min(work_ns / self._period_ns, _HICCUP) - self._share) / 4
        if self._share > _FROM[0] or self.shedding:
            self.shed_frames += self.shedding >= Shedding.SPLITTING
            self.shedding = Shedding(sum(self._share > each for each in _FROM))
        change_ns = max(work_ns, self._period_ns) if self.shedding >= Shedding.SPLITTING else -self._period_ns // 8
        self._strain_ns = max(self._strain_ns + min(change_ns, _PATIENCE_NS // 8), 0)

    @property
    def is_strained(self) -> bool:
        """Sorting has lately been the worse for it."""
        return self._strain_ns > 0

    @property
    def is_too_much(self) -> bool:
        return self._strain_ns > _PATIENCE_NS
