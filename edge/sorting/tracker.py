"""Following each object from frame to frame, so that it is judged once."""

import math

import numpy as np

from calibration.geometry import View
from edge.sorting.following import follow, pair_side
from edge.sorting.motion import MOTION
from edge.sorting.routing import PASS
from edge.sorting.settling import REMEMBERED, add_scores, find_marks, list_bystanders, settle
from edge.sorting.tracks import FLOW, NONE, SPOT, TRACK, VERDICT
from edge.vision.blobs import MAX_OBJECTS

MAX_TRACKS = 2048
_MOVING_MM_S = 2.0


class Tracker:
    def __init__(self, view: View, period_ns: int, sides: int = 0) -> None:
        self._axes = (view.vertical, float(view.sign), view.width_px / 2, view.height_px / 2)
        self._period_ns, self._marks = period_ns, np.zeros(MAX_TRACKS, np.int64)
        self._flow = np.zeros(1, FLOW)
        self._flow[["half_view_mm", "mm_per_px", "speed"]] = view.length_mm / 2, view.mm_per_px, np.nan
        self._flow["sides"] = (1 << sides) - 1
        self._slots, self._spots = np.zeros(MAX_TRACKS, TRACK), np.zeros(MAX_OBJECTS, SPOT)
        self._due, self._verdicts = np.zeros((2, MAX_TRACKS), np.int64), np.zeros(MAX_TRACKS, VERDICT)
        self._passes = np.zeros(REMEMBERED + MAX_TRACKS, MOTION)

    @property
    def tracks(self) -> np.ndarray:
        return self._slots[: self._flow["tracks"][0]]

    @property
    def unjudged(self) -> int:
        """Objects that went by with no verdict: never wholly in view, or seen once and lost."""
        return int(self._flow["unjudged"][0])

    @property
    def clumps(self) -> int:
        return int(self._flow["clumps"][0])

    @property
    def is_busy(self) -> bool:
        """Something in view is moving, and has no verdict yet."""
        return bool((~self.tracks["settled"] & (self.tracks["motion"]["speed"] > _MOVING_MM_S)).any())

    @property
    def speed_mm_s(self) -> float:
        """Common to all objects; NaN until some have moved."""
        return float(self._flow["speed"][0])

    @property
    def pace(self) -> tuple[float, int]:
        """The speed of what is in view, since the last frame alone, or NaN; and how many objects show it."""
        return float(self._flow["pace"][0]), int(self._flow["pacers"][0])

    def give_up_marks(self, blobs: np.ndarray) -> np.ndarray:
        """Return those of the frame's blobs that have long stood still in the flow. They will have no verdict."""
        count = find_marks(self._flow, self._slots, self._marks)
        return blobs.take(self._marks[:count]) if count else blobs[:0]

    def numbers_due(self, count: int) -> np.ndarray:
        """Return the track numbers of the blobs that `follow` returned."""
        return self._slots["number"][self._due[0, :count]]

    def follow(self, blobs: np.ndarray, exposed_ns: int, views: int, belt_mm_s: float = math.nan) -> np.ndarray:
        """Take in a frame's blobs, and return those whose tracks have had fewer than `views` looks.

        `belt_mm_s` is the speed that an encoder gives, if there is one.
        """
        if len(blobs) > MAX_OBJECTS:
            self._flow["unjudged"] += len(blobs) - MAX_OBJECTS
            blobs = blobs[:MAX_OBJECTS]
        count = follow(blobs, exposed_ns, belt_mm_s, self._axes, views, self._flow, self._slots, self._spots, self._due)
        return blobs.take(self._due[1, :count])

    def pair_side(self, side: int, along_mm: np.ndarray, cells: np.ndarray, exposed_ns: int) -> np.ndarray:
        """Return which of a side camera's blobs belong to tracks that it has not yet measured."""
        return self._due[
            1, : pair_side(self._flow, self._slots, 1 << side, along_mm, cells.copy(), exposed_ns, self._due)
        ]

    def score(self, scores: np.ndarray, weights: np.ndarray, badness: np.ndarray) -> None:
        """Add a row of scores for each blob that `follow` or `pair_side` last returned."""
        add_scores(self._slots, self._due[0, : len(scores)], scores, weights, badness)

    def forget_scores(self) -> None:
        self._slots[["scores", "views", "own_views", "sides"]] = 0

    def settle(
        self,
        route: np.ndarray,
        weights: np.ndarray,
        outlets: np.ndarray,
        now_ns: int,
        ending: bool = False,
        clump: tuple[int, int] = (NONE, PASS),
    ) -> np.ndarray:
        """Return a VERDICT row for each track whose time has come. They are valid until the next call."""
        timing, room = (now_ns, self._period_ns, ending), (self._passes, self._verdicts)
        return self._verdicts[: settle(self._flow, self._slots, route, weights, clump, outlets, *timing, *room)]

    def bystanders(self, route: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the motions of the objects nearby that are to pass."""
        return self._passes[: list_bystanders(self._flow, self._slots, route, weights, self._passes)]
