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
from edge.sorting.loop import Sorter
from edge.sorting.routing import PASS
from edge.sorting.surface_loop import SurfaceSorter
from edge.sorting.tracks import NONE
from edge.web.window import DOUBTFUL, Thing, Thumbnail, Window

_STATUS_S, _THUMBNAIL_S = 0.25, 0.25
_RING = np.exp(2j * np.pi * np.arange(16) / 16)
_TELLING, _DEAD = 12, 0.1  # the usual nozzle's shots, before a lane can stand out; and the share of those


def _ring(view: View, centre_mm: tuple[float, float], size_mm: tuple[float, float]) -> list[list[int]]:
    along, across = centre_mm[0] + 0.56 * size_mm[0] * _RING.real, centre_mm[1] + 0.56 * size_mm[1] * _RING.imag
    return np.column_stack(view.to_image(along, across)).round().astype(int).tolist()


def _things_of(
    tracks: np.ndarray, view: View, labels: tuple[str, ...], route: np.ndarray, weights: np.ndarray
) -> list[Thing]:
    things = []
    for track in tracks[tracks["spot"] != NONE]:
        label, motion = int((track["scores"][: len(labels)] * weights).argmax()), track["motion"]
        outline = _ring(
            view, (track["last_along_mm"], track["last_across_mm"]), (motion["length_mm"], motion["width_mm"])
        )
        is_judged = bool(track["views"])
        things.append(
            Thing(int(track["number"]), outline, labels[label] * is_judged, is_judged and bool(route[label] != PASS))
        )
    return things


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
        if not self._window.wants_picture:
            return
        if isinstance(sorter, Sorter):
            facts = sorter.view, sorter.classifier.model.labels, sorter.route, sorter.weights
            self._window.show(frame.pixels, partial(_things_of, sorter.tracker.tracks.copy(), *facts))
        elif isinstance(sorter, SurfaceSorter):
            places = [((sorter.place_mm - e.centre_mm[1], e.centre_mm[0]), e.size_mm[::-1]) for e in sorter.flaws.open]
            view, label = sorter.view, sorter.classifier.model.labels[-1]
            self._window.show(frame.pixels, lambda: [Thing(0, _ring(view, *each), label, True) for each in places])
        else:
            self._window.show(frame.pixels, list)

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
