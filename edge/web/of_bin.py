"""The page of a running bin. It only looks."""

import threading
import time
from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from calibration.geometry import View
from edge.cameras.camera import Frame
from edge.errors import SortbinError
from edge.phrases import _, reason
from edge.service.mailbox import Mailbox
from edge.service.service import Service
from edge.service.status import status_of
from edge.sorting.in_view import InView, in_view
from edge.sorting.loop import Sorter
from edge.sorting.routing import PASS
from edge.sorting.surface_loop import SurfaceSorter
from edge.web.window import DOUBTFUL, Thing, Thumbnail, Window

_STATUS_S, _THUMBNAIL_S = 0.25, 0.25
_RING = np.exp(2j * np.pi * np.arange(16) / 16)
_TELLING, _DEAD = 12, 0.1  # the usual nozzle's shots, before a lane can stand out; and the share of those


def _thing(view: View, each: InView) -> Thing:
    (along_mm, across_mm), (length_mm, width_mm) = each.centre_mm, each.size_mm
    ring = view.to_image(along_mm + length_mm / 2 * _RING.real, across_mm + width_mm / 2 * _RING.imag)
    return Thing(each.number, np.column_stack(ring).round().astype(int).tolist(), each.label, each.rejected)


class BinPage:
    def __init__(self, mailbox: Mailbox) -> None:
        self._mailbox, self._window, self._lock = mailbox, Window(), threading.Lock()
        self._status: dict[str, Any] = {}
        self._status_s = self._thumbnail_s = -1e9
        self._thumbnails = 0

    def see(self, service: Service, frame: Frame) -> None:
        """Call this in the frame loop, once a frame is sorted. A loop that is short of time is left alone."""
        sorter = service.line.sorter if service.line and not service.is_attended else None
        if not self._window.is_watched or (sorter and sorter.load.shedding):
            return
        if isinstance(sorter, Sorter) and sorter.measured and time.monotonic() - self._thumbnail_s > _THUMBNAIL_S:
            self._take_thumbnail(sorter, frame)
        if self._window.wants_picture:
            things = (
                map(partial(_thing, sorter.view), in_view(sorter)) if isinstance(sorter, Sorter | SurfaceSorter) else ()
            )
            self._window.show(frame.pixels, things)

    def _take_thumbnail(self, sorter: Sorter, frame: Frame) -> None:
        assert sorter.measured
        patches, scores = sorter.measured
        labels = (scores * sorter.weights).argmax(axis=1)
        confidences, rejected = scores[np.arange(len(scores)), labels], sorter.route[labels] != PASS
        for row in np.flatnonzero(rejected | (confidences < DOUBTFUL))[:1].tolist():
            x0, y0, x1, y1 = (patches.box[row] + np.array([-6, -6, 6, 6])).clip(0).tolist()
            self._thumbnails, self._thumbnail_s = self._thumbnails + 1, time.monotonic()
            facts = self._thumbnails, sorter.classifier.model.labels[labels[row]], float(confidences[row])
            self._window.note(Thumbnail(*facts, frame.pixels[y0:y1, x0:x1].copy()), bool(rejected[row]))

    def state(self) -> dict[str, Any]:
        with self._lock:
            if time.monotonic() - self._status_s > _STATUS_S:
                try:
                    self._status = self._in_words(*self._mailbox.ask(_facts_of))
                except SortbinError as error:
                    self._status = {"problems": [reason(error)]}
                self._status_s = time.monotonic()
        return self._window.look() | self._status

    @staticmethod
    def _in_words(status: Any, rig: Any, shots: Counter[int], rejected: set[str]) -> dict[str, Any]:
        outlets = []
        for outlet in rig.outlet:
            usual = float(np.median([shots[pin] for pin in outlet.pins]))
            lanes = [
                {"shots": shots[pin], "is_dead": usual >= _TELLING and shots[pin] < _DEAD * usual}
                for pin in outlet.pins
            ]
            outlets.append({"name": outlet.name, "lanes": lanes})
        lot = {"name": status.lot_name, "objects": status.lot_objects, "ejected": status.ejected_share}
        counts = [
            {"label": name, "count": round(share * status.lot_objects), "rejected": name in rejected}
            for name, share in status.shares.items()
        ]
        facts = {"state": status.state, "model": status.model, "rate": status.rates.objects_per_s}
        problems = [_("Fault {}: {}", status.fault, status.advice)] if status.fault else []
        return {
            "bin": facts | {"lot": lot, "outlets": outlets},
            "counts": counts,
            "problems": problems,
            "notes": status.warnings,
        }


def _facts_of(service: Service) -> tuple[Any, Any, Counter[int], set[str]]:
    sorter = service.line.sorter if service.line else None
    routes = zip(sorter.classifier.model.labels, sorter.route, strict=True) if sorter else ()
    return (
        status_of(service),
        service.rig,
        service.panel.shots.copy(),
        {name for name, outlet in routes if outlet != PASS},
    )
