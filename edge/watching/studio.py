"""What the page of `sortbin watch` shows, and what its buttons do."""

import threading
from collections import Counter, OrderedDict, deque
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from edge.cameras.clip import read_frame
from edge.errors import SortbinError
from edge.inference.classifier import Classifier
from edge.inference.confusion import Confusion
from edge.inference.model import UNKNOWN
from edge.phrases import _, joined, reason
from edge.teaching.names import class_called
from edge.watching.album import Album, too_few
from edge.watching.sources import Source
from edge.watching.spotter import Spotted, Spotter
from edge.web.server import Actions, Order
from edge.web.window import Thing, Thumbnail, Window, data_url

_ALIKE = 10  # pixels, and levels
_REMEMBERED = 600  # objects that can still be corrected
_MOST_SHOWN, _STRIP = 200, 6  # photos: taken at one showing, and on the page for each class


@dataclass
class _Seen:
    picture: np.ndarray
    photo: Path | None = None
    label: str = ""  # if a person has given it one


@lru_cache(512)
def _small(path: Path) -> str:
    with suppress(SortbinError, OSError):
        return data_url(read_frame(path), 96)
    return ""


def _mark_of(each: Spotted) -> np.ndarray:
    assert each.portrait is not None
    rows, columns, _ = each.portrait.shape
    middle = each.portrait[2 * rows // 5 : 3 * rows // 5, 2 * columns // 5 : 3 * columns // 5]
    return np.concatenate([each.outline.mean(axis=0), middle.mean(axis=(0, 1))])


class Studio:
    """The main thread calls `turn`, and the server's threads the rest. `base` is a model to add to."""

    def __init__(self, source: Source, album: Album, classifier: Classifier | None, base: Classifier | None) -> None:
        self._source, self._album, self._base = source, album, base.model if base else None
        self._spotter, self._window = Spotter(source), Window()
        self._lock, self._training = threading.RLock(), threading.Lock()
        self._seen: OrderedDict[int, _Seen] = OrderedDict()
        self._counts, self._in_view = Counter[str](), 0
        self._showing, self._shown, self._problem, self._note = "", 0, "", ""
        self._last_take: int | None = None  # of a showing, if later ones would bring the same objects
        self._taken: deque[tuple[str, np.ndarray]] = deque(maxlen=_MOST_SHOWN)
        self._classifier, self._keep = classifier, set[str]()
        if classifier:
            self._keep = set(classifier.model.keep or classifier.model.classes)
            self._spotter.use(classifier)

    @property
    def actions(self) -> Actions:
        return {each.__name__: each for each in (self.show, self.train, self.correct, self.keep, self.feed, self.reset)}

    def turn(self) -> None:
        takes, frame = self._source.takes, self._source.read()
        with self._lock:
            if self._showing and not self._window.is_watched:
                self._stop_showing(_("The page was closed or hidden, so no more of {} is being taken.", self._showing))
            if self._showing and self._last_take not in (None, self._source.takes):
                self._stop_showing(_("That is plenty of {}.", self._showing))
            if frame is None or (self._showing and takes != self._source.takes):
                return
            spotted = self._spotter.spot(frame)
            self._in_view = len(spotted)
            for each in spotted:
                self._take(each)
            if self._window.wants_picture:
                self._window.show(frame.pixels, list(map(self._thing, spotted)))

    def _is_rejected(self, label: str) -> bool:
        return label == UNKNOWN or bool(label and self._keep and label not in self._keep)

    def _thing(self, each: Spotted) -> Thing:
        label = (each.number in self._seen and self._seen[each.number].label) or each.label
        return Thing(each.number, each.outline.round().astype(int).tolist(), label, self._is_rejected(label))

    def _take(self, each: Spotted) -> None:
        if each.portrait is None:
            return
        seen = self._seen.setdefault(each.number, _Seen(each.portrait))
        if len(self._seen) > _REMEMBERED:
            self._seen.popitem(last=False)
        if not self._showing:
            self._counts[label := seen.label or each.label] += 1
            self._window.note(Thumbnail(each.number, label, each.confidence, each.portrait), self._is_rejected(label))
        elif not (seen.photo or self._is_left_over(each)):  # what lies there from the last class stays what it was
            try:
                seen.photo, seen.label = self._album.add(self._showing, each.portrait), self._showing
                self._shown += 1
                self._taken.append((self._showing, _mark_of(each)))
            except SortbinError as error:
                self._stop_showing("")
                self._problem = reason(error)
            if self._shown >= _MOST_SHOWN:
                self._stop_showing(_("That is plenty of {}.", self._showing))

    def _is_left_over(self, each: Spotted) -> bool:
        """A hand that passes over an object on paper makes it seem new, but its place and colour give it away."""
        marks = [mark for label, mark in self._taken if label != self._showing and not self._source.background]
        return bool(marks) and bool((np.abs(np.array(marks) - _mark_of(each)).max(axis=1) < _ALIKE).any())

    def _stop_showing(self, note: str) -> None:
        if self._showing and self._source.feeding == self._showing:
            self._source.feeding = ""
        self._showing, self._shown, self._note = "", 0, note

    @property
    def _classes(self) -> list[str]:
        names = [*(self._base.classes if self._base else ()), *self._album.photos, self._showing]
        return [
            name
            for name in dict.fromkeys([*(self._classifier.model.classes if self._classifier else ()), *names])
            if name
        ]

    def show(self, order: Order) -> None:
        """Take each object that comes as a photo of a class. With no name, stop."""
        with self._lock:
            name = class_called(order.name, self._classes, is_folder=True) if order.name else ""
            self._stop_showing("")
            self._keep |= {name} if name and not self._classes else set()  # the first class is taken to be the good one
            self._showing, self._problem = name, ""
            if name:
                self._source.feeding = name if name in self._source.labels else self._source.feeding
                self._last_take = self._source.takes if self._source.rewind() else None
                self._spotter.look_again()

    def train(self, order: Order) -> None:
        with self._lock:
            self._stop_showing("")
        self._learn()
        self.reset(order)

    def _learn(self) -> None:
        with self._training:
            with self._lock:
                photos, keep = {name: own.copy() for name, own in self._album.photos.items()}, self._keep.copy()
            classifier = self._album.train(photos, self._base, keep)
            score = Confusion(classifier.model.classes, classifier.model.held_out.confusion).balanced_accuracy
            saved = _("{:.0%} right on photos held out. Saved as {}.", score, self._album.model_path)
            with self._lock:
                self._classifier, self._problem = classifier, ""
                self._note = joined(
                    [saved, *(too_few(name) for name in photos if name not in classifier.model.classes)]
                )
                self._spotter.use(classifier)

    def correct(self, order: Order) -> None:
        """Give an object or a photo a class, or with no name remove the photo. Then learn again."""
        with self._lock:
            name = class_called(order.name, self._classes, is_folder=True) if order.name else None
            photos = (path for own in self._album.photos.values() for path in own)
            seen = self._seen.get(order.number)
            photo = seen.photo if seen else next((each for each in photos if self._key_of(each) == order.photo), None)
            if photo:
                new = self._album.move(photo, name)
            elif seen and name:
                new = self._album.add(name, seen.picture)
            else:
                raise SortbinError(_("That object is no longer at hand. Click another."))
            for each in self._seen.values():
                if each is seen or (photo and each.photo == photo):
                    each.photo, each.label = (new, name) if name else (None, "")
            self._window.forget(order.number)
        if self._classifier and self._album.photos:
            self._learn()

    def keep(self, order: Order) -> None:
        with self._training, self._lock:
            keep = (self._keep | {order.name} if order.on else self._keep - {order.name}) & set(self._classes)
            model = self._classifier.model if self._classifier else None
            if not keep & set(model.classes if model else keep):
                raise SortbinError(_("At least one class must pass. Tick another first."))
            if model:
                self._classifier = self._album.store(
                    replace(model, keep=tuple(filter(keep.__contains__, model.classes)))
                )
            self._keep = keep

    def feed(self, order: Order) -> None:
        self._source.feeding = order.name if order.name in self._source.labels else ""

    def reset(self, order: Order) -> None:
        with self._lock:
            self._counts.clear()
            self._window.forget()
            self._spotter.look_again()

    @staticmethod
    def _key_of(photo: Path) -> str:
        return f"{photo.parent.name}/{photo.name}".encode(errors="replace").decode()

    def state(self) -> dict[str, Any]:
        view = self._window.look()
        with self._lock:
            photos = {name: self._album.photos.get(name, []).copy() for name in self._classes}
            counts = [
                {"label": n, "count": c, "rejected": self._is_rejected(n)} for n, c in sorted(self._counts.items())
            ]
            studio = {"showing": self._showing, "has_model": bool(self._classifier), "in_view": self._in_view}
            problems, notes = (
                [each for each in (self._source.problem, self._problem) if each],
                [self._note] * bool(self._note),
            )
        studio |= {"feeds": list(self._source.labels), "feeding": self._source.feeding}
        studio["classes"] = [
            {"name": name, "count": len(own), "passes": name in self._keep}
            | {"photos": [{"photo": self._key_of(path), "picture": _small(path)} for path in own[: -_STRIP - 1 : -1]]}
            for name, own in photos.items()
        ]
        return view | {"studio": studio, "counts": counts, "problems": problems, "notes": notes}
