"""Boards on the virtual belt, and the truth about where their defects were marked."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from calibration.geometry import View
from edge.boxes import read_yolo, yolo_file
from edge.cameras.clip import read_frame
from edge.rig import Rig
from edge.surface.defects import Box, Defect
from edge.virtual import timber
from edge.virtual.scene import Scene, board_scene, load_scene

NEAR_MM = 10.0

_DRAWN_PX, _DRAWN_PER_BOARD, _DRAWN_BOARDS = 2400, 3, 6
_MAX_PIXELS = 120_000_000


@dataclass(frozen=True)
class Plank:
    pixels: np.ndarray  # upright: its leading end is the last row
    boxes: tuple[Box, ...]


def draw_planks(width_px: int, seed: int) -> list[Plank]:
    rng, planks = np.random.default_rng([seed, 8]), []
    for _ in range(_DRAWN_BOARDS):
        board = timber.draw_timber(_DRAWN_PX, width_px, rng)
        rows = (np.arange(_DRAWN_PER_BOARD) + rng.uniform(0.25, 0.75, _DRAWN_PER_BOARD)) * _DRAWN_PX / _DRAWN_PER_BOARD
        planks.append(
            Plank(board, tuple(timber.blemish(board, rng.uniform(0.1, 0.9) * width_px, y, rng, 120).box for y in rows))
        )
    return planks


def planks_from(photos: Sequence[Path]) -> list[Plank]:
    """Each photo is a short board. Its defects are known only if it has a YOLO file."""
    planks: list[Plank] = []
    for photo in photos:
        pixels, labels = read_frame(photo), yolo_file(photo)
        planks.append(
            Plank(pixels, tuple(box.in_pixels(pixels.shape) for box in (read_yolo(labels) if labels else ())))
        )
        if sum(each.pixels.size for each in planks) > _MAX_PIXELS:
            break
    return planks


def board_line(rig: Rig, scene: Path | None, photos: Sequence[Path], seed: int) -> tuple[Scene, tuple[Plank, ...]]:
    """Return a scene and its boards: some photos, or else drawn timber that nearly fills the cameras' views."""
    planks = planks_from(photos)
    width_px = planks[0].pixels.shape[1] if planks and not rig.side_camera else 640
    chosen = load_scene(scene) if scene else board_scene(rig, width_px)
    reach_mm = chosen.view.width_mm + 2 * min(max((0, *chosen.board.cameras_mm)), -min((0, *chosen.board.cameras_mm)))
    return chosen, tuple(planks or draw_planks(round(0.85 * reach_mm / chosen.belt.mm_per_px), seed))


@dataclass
class Marking:
    """Counts for the boards that have gone by."""

    boards: int = 0
    defects: int = 0
    caught: int = 0
    twice: int = 0  # defects that were reported more than once
    reports: int = 0
    false_reports: int = 0
    marked: int = 0  # reports with a mark within NEAR_MM
    worst_mm: float = 0.0  # from a report to the middle of the nearest mark; infinite if there was none

    def __str__(self) -> str:
        caught = f"{self.caught} of their {self.defects} defects were caught, and {self.twice} of those counted twice"
        marked = f"{self.marked} were marked within {NEAR_MM:g} mm; the worst was {self.worst_mm:.1f} mm off"
        return f"{self.boards} boards; {caught}. Of {self.reports} reports, {self.false_reports} were false. {marked}."


@dataclass
class _Laid:
    plank: Plank
    run_mm: float  # of its leading end: how far the belt has run when that passes the image centre
    reports: list[tuple[float, float]] = field(default_factory=list)  # across, run


class Conveyor:
    """Lays whole boards, one after another, for as long as the feeder is on."""

    def __init__(self, scene: Scene, planks: Sequence[Plank], first_ns: int) -> None:
        self._scene, self._first_ns, self._count = scene, first_ns, 0
        smear_px = round(scene.feed.speed_mm_s * scene.camera.exposure_us / 1e6 / scene.belt.mm_per_px)
        self._planks = [Plank(cv2.blur(each.pixels, (1, smear_px | 1)), each.boxes) for each in planks]
        self.laid: deque[_Laid] = deque()
        self.marking, self._is_feeding, self._free_mm = Marking(), False, -math.inf
        self.marks: deque[tuple[float, float, float]] = deque(maxlen=4096)  # the middle's run; across from and to

    def run_mm(self, time_ns: int) -> float:
        return self._scene.feed.speed_mm_s * (time_ns - self._first_ns) / 1e9

    def switch(self, running: bool) -> None:
        self._is_feeding = running

    def move_to(self, time_ns: int, end_mm: float) -> None:
        """Boards are scored once they are `end_mm` past the image centre."""
        run_mm, scene = self.run_mm(time_ns), self._scene
        while self._is_feeding and self._free_mm < run_mm + scene.view.length_mm:
            plank, self._count = self._planks[self._count % len(self._planks)], self._count + 1
            self.laid.append(_Laid(plank, max(self._free_mm, run_mm + scene.view.length_mm / 2)))
            self._free_mm = self._tail_mm(self.laid[-1]) + scene.board.gap_mm
        while self.laid and self._tail_mm(self.laid[0]) + end_mm < run_mm:
            self._score(self.laid.popleft())

    def picture(self, time_ns: int, view: View, centre_mm: tuple[float, float]) -> np.ndarray:
        """Return a picture of the belt whose middle is at `centre_mm`, along and across."""
        rows, columns = (round(mm / view.mm_per_px) for mm in (view.length_mm, view.width_mm))
        upright = np.empty((rows, columns, 3), np.uint8)
        upright[:] = np.tile(np.array(self._scene.board.conveyor_rgb[::-1], np.uint8), (columns, 1))
        for each in self.laid:
            height, width = each.plank.pixels.shape[:2]
            top = round((self.run_mm(time_ns) - centre_mm[0] - each.run_mm) / view.mm_per_px + rows / 2) - height
            left = round((columns - width) / 2 - centre_mm[1] / view.mm_per_px)
            part = each.plank.pixels[max(-top, 0) : max(rows - top, 0), max(-left, 0) : max(columns - left, 0)]
            upright[max(top, 0) :, max(left, 0) :][: len(part), : part.shape[1]] = part
        return upright[:: view.sign] if view.vertical else upright[:: view.sign].swapaxes(0, 1)

    def note_mark(self, middle_ns: int, distance_mm: float, across_mm: float, pitch_mm: float) -> None:
        self.marks.append((self.run_mm(middle_ns) - distance_mm, across_mm - pitch_mm / 2, across_mm + pitch_mm / 2))

    def note_report(self, time_ns: int, along_mm: float, across_mm: float) -> None:
        run_mm = self.run_mm(time_ns) - along_mm
        if self.laid:
            nearest = min(self.laid, key=lambda each: max(each.run_mm - run_mm, run_mm - self._tail_mm(each)))
            nearest.reports.append((across_mm, run_mm))

    def _tail_mm(self, laid: _Laid) -> float:
        return laid.run_mm + len(laid.plank.pixels) * self._scene.belt.mm_per_px

    def _score(self, laid: _Laid) -> None:
        scale, counts = self._scene.belt.mm_per_px, self.marking
        left_mm = -laid.plank.pixels.shape[1] * scale / 2
        defects = [Defect(box, 1, "").moved(left_mm, self._tail_mm(laid), scale, -scale) for box in laid.plank.boxes]
        hits = [[each.is_near(Defect((x, y, x, y), 1, ""), NEAR_MM) for each in defects] for x, y in laid.reports]
        times = np.array(hits, int).reshape(len(hits), len(defects)).sum(axis=0)
        counts.boards, counts.defects, counts.reports = (
            counts.boards + 1,
            counts.defects + len(defects),
            counts.reports + len(hits),
        )
        counts.caught, counts.twice = counts.caught + int((times > 0).sum()), counts.twice + int((times > 1).sum())
        counts.false_reports += sum(not any(each) for each in hits)
        for across_mm, run_mm in laid.reports:
            gaps = (
                math.hypot(run - run_mm, max(low - across_mm, across_mm - high, 0)) for run, low, high in self.marks
            )
            gap_mm = min(gaps, default=math.inf)
            counts.marked, counts.worst_mm = counts.marked + (gap_mm <= NEAR_MM), max(counts.worst_mm, gap_mm)
