"""The frame loop on a continuous surface. Strips stand in for objects, and the board's own motion for their tracks."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from edge.cameras.camera import Frame
from edge.clock import FAR_FUTURE_NS, SECOND_NS, Clock
from edge.inference.surface_model import CLEAR, DEFECT, Inspector
from edge.rig import Rig
from edge.sorting.base import Loop
from edge.sorting.choices import Choices
from edge.sorting.routing import PASS
from edge.sorting.tracks import VERDICT
from edge.surface.defects import JOIN_PX, Defect
from edge.surface.flaws import Flaw, Flaws
from edge.surface.lane import Lane
from edge.surface.strips import has_stripes
from edge.valves.timetable import Valves

_SPAN_NS = SECOND_NS // 4  # over which a steady speed is measured
_SPARE_NS = SECOND_NS // 10
_MARK_MM = 10.0  # a mark is aimed as if at an object of at most this length
_PICTURE_PX, _AROUND_PX = 384, 48
_MOVING_MM_S, _HARDEST_MM_S2 = 2.0, 10_000


class SurfaceSorter(Loop[Inspector]):
    def __init__(
        self, inspector: Inspector, rig: Rig, size_px: tuple[int, int], period_ns: int, valves: Valves, clock: Clock
    ) -> None:
        super().__init__(inspector, rig, size_px, period_ns, valves, clock)
        self.lanes = [Lane(self.view, rig.camera)]
        self.flaws = Flaws(JOIN_PX * self.view.mm_per_px)
        self.reported: list[Flaw] = []  # by the last call; their verdicts come first
        self.place_mm, self._speed_mm_s, self.strips = 0.0, math.nan, 0
        self.followed_ns = self._frame_ns = 0  # when the board's motion was last known, and the last frame
        self.origin_mm: float | None = None  # the place at the first frame, worked back from the first speed
        self._first_ns, self._last_pace = FAR_FUTURE_NS, math.nan
        self._places: deque[tuple[int, float]] = deque()
        self._numbered, self._is_steady = 0, False
        self.choose(inspector.model.keep, Choices())

    def step(self, frame: Frame) -> np.ndarray:
        """Inspect one frame. Return a verdict for each defect that it settled, and for each clear strip."""
        pictures = self._usable(frame)
        pace = self._follow(frame.exposed_ns, pictures)
        clear = sum(self._inspect(*each) for each in pictures)
        self.trigger.follow(frame.exposed_ns, pace, 1, self._valves.pulses)
        self._count_drops(frame.exposed_ns)
        return self._fire(self._gone_mm(), self._due_mm(), clear)

    def finish(self, last: Frame | None = None) -> np.ndarray:
        """Judge what is left of the last frame, and settle every defect, when no more frames will come."""
        clear = sum(self._inspect(*each, ending=True) for each in (self._usable(last, False) if last else ()))
        return self._fire(math.inf, math.inf, clear)

    def resume(self) -> None:
        super().resume()
        self._places.clear()
        for lane in self.lanes:
            lane.forget()

    @property
    def speed_mm_s(self) -> float:
        return self._speed_mm_s

    @property
    def unjudged(self) -> int:
        return sum(lane.lost_strips for lane in self.lanes)

    @property
    def sees_board(self) -> bool:
        return any(lane.sees_board for lane in self.lanes)

    @property
    def is_busy(self) -> bool:
        return self.speed_mm_s > _MOVING_MM_S and (self.sees_board or bool(self.flaws.open))

    def _usable(self, frame: Frame, counting: bool = True) -> list[tuple[Lane, np.ndarray, int]]:
        """Return each camera's picture, upright, and when it was taken. Those with capture stripes are left out."""
        pictures = []
        for index, each in enumerate((frame, *frame.sides)):
            if each and index == len(self.lanes):
                side = self.rig.side_camera[index - 1]
                view = side.belt.view((each.pixels.shape[1], each.pixels.shape[0]))
                self.lanes.append(Lane(view, side, side.along_mm, side.across_mm))
            if each and has_stripes(each.pixels, self.classifier.model.levels):
                self.striped_frames += counting
                for lane in self.lanes[index : index + 1]:
                    lane.usable_ns = lane.usable_ns or each.exposed_ns
            elif each and index < len(self.lanes):
                self.lanes[index].usable_ns = each.exposed_ns
                pictures.append((self.lanes[index], self.lanes[index].upright(each.pixels), each.exposed_ns))
        return pictures

    def _follow(self, frame_ns: int, pictures: Sequence[tuple[Lane, np.ndarray, int]]) -> float:
        """Move on to this frame. Return the speed that the cameras saw, or NaN."""
        self._first_ns = min(self._first_ns, frame_ns)
        if self.rig.camera.line_scan:
            pace = self._speed_mm_s = self.view.length_mm * 1e9 / self._period_ns
        else:
            levels = self.classifier.model.levels
            paces = [lane.speed_mm_s(picture, time_ns, self.speed_mm_s, levels) for lane, picture, time_ns in pictures]
            pace = self._believed(next((each for each in paces if not math.isnan(each)), math.nan), frame_ns)
        speed = self.trigger.belt_mm_s if math.isnan(pace) else pace
        if not (math.isnan(speed) and self.sees_board and self._places):
            self.followed_ns = frame_ns
        speed = self.speed_mm_s if math.isnan(speed) else speed
        if math.isnan(speed):  # nothing has been seen to move yet, so each frame is taken to show a new stretch
            self.place_mm += self.view.length_mm * bool(self._places and pictures)
            self._places.clear()
        elif self._places:
            self.place_mm += speed * (frame_ns - self._frame_ns) / 1e9
            while len(self._places) > 1 and frame_ns - self._places[1][0] >= _SPAN_NS:
                self._places.popleft()
            steady, lately = (
                1e9 * (self.place_mm - then_mm) / max(frame_ns - then_ns, 1)
                for then_ns, then_mm in (self._places[0], self._places[-min(2, len(self._places))])
            )
            self._is_steady = abs(lately - steady) < 0.03 * steady
            self._speed_mm_s = steady if self._is_steady else lately
            if self.origin_mm is None:
                self.origin_mm = self.place_mm - speed * (frame_ns - self._first_ns) / 1e9
        self._places.append((frame_ns, self.place_mm))
        self._frame_ns = frame_ns
        return pace

    def _believed(self, pace: float, frame_ns: int) -> float:
        """A leap in speed may be a false match, so it counts only if the next frame agrees."""
        room = 0.1 * abs(pace) + _HARDEST_MM_S2 * (frame_ns - self._frame_ns) / 1e9
        is_leap = abs(pace - self.speed_mm_s) > room and not abs(pace - self._last_pace) <= room
        self._last_pace = pace
        return math.nan if is_leap else pace

    def _inspect(self, lane: Lane, picture: np.ndarray, exposed_ns: int, ending: bool = False) -> int:
        """Judge the strips that are new to one camera, and return how many were clear."""
        inspector, scale, speed = self.classifier, lane.view.mm_per_px, float(np.nan_to_num(self.speed_mm_s))
        zoom, keenness, clear = inspector.zoom_at(scale), float(self.weights[DEFECT] / self.weights[CLEAR]), 0
        height = min(round(inspector.model.strip_px / zoom), lane.rows)
        place_mm = self.place_mm + speed * (exposed_ns - self._frame_ns) / 1e9
        is_last = ending or (math.isnan(self.speed_mm_s) and self.followed_ns != self._frame_ns)
        for top in lane.new_strips(place_mm, height, math.inf if is_last else speed * self._period_ns / 1e9):
            blind = None if lane.blind is None else lane.blind[top : top + height]
            finding = inspector.judge(picture[top : top + height], zoom, keenness, blind)
            lane.sees_board, self.strips = bool(finding), self.strips + bool(finding)
            clear += bool(finding and not finding.defects)
            for each in (defect.moved(0, top) for defect in (finding.defects if finding else ())):
                self.flaws.add(
                    Flaw(each.moved(lane.left_mm, lane.top_mm(place_mm), scale, -scale), _cut(picture, each))
                )
        return clear

    def _gone_mm(self) -> float:
        return min(lane.top_mm(self.place_mm) - lane.view.length_mm for lane in self.lanes)

    def _due_mm(self) -> float:
        """Marks wait until they are nearly due, so a board may change speed or stop on its way to the marker."""
        if self.route[DEFECT] == PASS or math.isnan(self.speed_mm_s):
            return self._gone_mm() - self.view.length_mm
        outlet = self.rig.outlet[self.route[DEFECT]]
        spare_ns = max(2.5 * self._period_ns, _SPARE_NS * self._is_steady)  # so that frames may be lost
        lead_s = (self._clock() - self._frame_ns + spare_ns) / 1e9
        lead_s += (outlet.valve_delay_ms + outlet.min_pulse_ms / 2) / 1000
        if self.speed_mm_s < _MOVING_MM_S:
            return self.place_mm - outlet.distance_mm - _MARK_MM
        return self.place_mm - outlet.distance_mm + self.speed_mm_s * lead_s + _MARK_MM / 4

    def _fire(self, gone_mm: float, due_mm: float, clear: int) -> np.ndarray:
        self.reported, due = self.flaws.settle(gone_mm, due_mm)
        self._valves.schedule(self.trigger.shots(self._verdicts(due, 0), self._clock()))
        verdicts = self._verdicts(self.reported, clear)
        verdicts["number"], self._numbered = self._numbered + np.arange(len(verdicts)), self._numbered + len(verdicts)
        return verdicts

    def _verdicts(self, flaws: Sequence[Flaw], clear: int) -> np.ndarray:
        verdicts = np.zeros(len(flaws) + clear, VERDICT)
        if len(verdicts):
            verdicts["outlet"] = PASS
        for verdict, flaw in zip(verdicts, flaws, strict=False):
            (across_mm, run_mm), (width_mm, length_mm), motion = flaw.centre_mm, flaw.size_mm, verdict["motion"]
            verdict["label"], verdict["outlet"] = DEFECT, self.route[DEFECT]
            verdict["confidence"], motion["seen_ns"] = flaw.defect.confidence, self._frame_ns
            verdict["last_along_mm"] = motion["along_mm"] = self.place_mm - run_mm
            verdict["last_across_mm"] = motion["across_mm"] = across_mm
            motion["length_mm"], motion["width_mm"] = min(length_mm, _MARK_MM), width_mm
            motion["speed"] = np.nan_to_num(self.speed_mm_s)
        return verdicts


def _cut(picture: np.ndarray, defect: Defect) -> np.ndarray:
    """Return a defect with some board round it, thinned if it is large."""
    x0, y0, x1, y1 = map(round, defect.box)
    part = picture[max(y0 - _AROUND_PX, 0) : y1 + _AROUND_PX, max(x0 - _AROUND_PX, 0) : x1 + _AROUND_PX]
    stride = math.ceil(max(part.shape) / _PICTURE_PX)
    return part[::stride, ::stride].copy()
