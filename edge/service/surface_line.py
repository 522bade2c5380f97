"""A line that inspects a continuous surface."""

from edge.cameras.camera import Frame
from edge.clock import SECOND_NS
from edge.inference.surface_model import Inspector
from edge.phrases import _
from edge.records.defect_log import Logged
from edge.service.books import Books
from edge.service.keeper import Keeper
from edge.service.line import Line
from edge.sorting.choices import Choices
from edge.sorting.surface_loop import SurfaceSorter
from edge.surface.strips import is_too_dark

_DARK_NS = SECOND_NS // 4
_LOST_NS = SECOND_NS
_STILL_NS = 10 * SECOND_NS


class SurfaceLine(Line):
    sorter: SurfaceSorter

    def __init__(self, sorter: SurfaceSorter, books: Books, keeper: Keeper) -> None:
        self.sorter, self._keeper, self._lot_start = sorter, keeper, ("", 0.0)
        super().__init__(books)

    @property
    def is_trusted(self) -> bool:
        return self.has_sorted

    @property
    def problem(self) -> str | None:
        hidden = "board-hidden" if any(lane.is_hidden for lane in self.sorter.lanes) else None
        return (
            super().problem
            or ("camera-stripes" if self._is_striped else None)
            or hidden
            or ("board-not-followed" if self._is_lost else None)
        )

    @property
    def warnings(self) -> list[str]:
        striped = self.sorter.striped_frames
        return [_("Frames discarded for black stripes: {}. Check the camera's cable.", striped)] if striped else []

    @property
    def is_busy(self) -> bool:
        return self.sorter.is_busy or self.sorter.trigger.is_busy

    def restart(self) -> None:
        super().restart()
        self._lit_ns: dict[int, int] = {}
        self._is_lost, self._is_striped, self._judged = False, False, (0, 0)

    def take(self, frame: Frame) -> int:
        sorter, now_ns, self.frames = self.sorter, frame.exposed_ns, self.frames + 1
        for camera, each in enumerate((frame, *frame.sides)):
            if each and (camera not in self._lit_ns or not is_too_dark(each.pixels, sorter.classifier.model.levels)):
                self._lit_ns[camera] = now_ns
        self.blindness = "lamp-dark" if now_ns - min(self._lit_ns.values()) > _DARK_NS else None
        if self.is_blind:
            return 0
        verdicts = sorter.step(frame)
        if self.frames == 1 or sorter.strips != self._judged[0] or not sorter.sees_board or sorter.trigger.is_paused:
            self._judged = sorter.strips, now_ns
        is_unmatched = self.frames > 1 and now_ns - sorter.followed_ns > _LOST_NS
        self._is_lost = is_unmatched or now_ns - self._judged[1] > _STILL_NS  # as a blocked lens would look
        self._is_striped = any(now_ns - (lane.usable_ns or now_ns) > _LOST_NS // 2 for lane in sorter.lanes)
        self._log()
        return self._count(verdicts)

    def use(self, classifier: Inspector, choices: Choices) -> None:
        self.sorter.classifier = classifier
        super().use(classifier, choices)

    def _log(self) -> None:
        if not (lot := self._books.lot) or not lot.running:
            return
        if self._lot_start[0] != lot.key:
            self._lot_start = lot.key, self.sorter.place_mm
        for flaw in self.sorter.reported:
            (across_mm, run_mm), (width_mm, length_mm) = flaw.centre_mm, flaw.size_mm
            along_mm, across_mm = round(run_mm - self._lot_start[1], 1), round(across_mm, 1)
            facts = round(length_mm, 1), round(width_mm, 1), flaw.defect.kind, round(flaw.defect.confidence, 4)
            time = self._keeper.memory.now.time_now()
            self._keeper.defects.add(Logged(None, lot.key, time, along_mm, across_mm, *facts), flaw.picture)
