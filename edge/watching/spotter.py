"""Finding, following and labelling objects with no rig: on a belt, or laid on paper by hand."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from calibration.geometry import Direction, View
from edge.cameras.camera import Frame
from edge.inference.classifier import Classifier
from edge.sorting.aim import Aimer
from edge.sorting.routing import PASS
from edge.sorting.tracker import Tracker
from edge.sorting.tracks import NONE
from edge.teaching.lessons import PATCH_PX
from edge.vision.finder import Finder
from edge.vision.patches import Patches
from edge.vision.portrait import outline_px, portrait
from edge.vision.sizing import ROUNDED, Product
from edge.vision.stills import find_in_photo
from edge.watching.sources import Source

_UNTAUGHT = ROUNDED._replace(largest=2.4)  # a handful may be of any sizes
_STEADY = 3  # sightings
_LEAST_CELLS, _MOST_OBJECTS = 9, 400  # less is dust, and more is not objects on a plain background
_PORTRAIT_PX = 64
_PASSING, _EVEN, _NO_OUTLETS = np.full(1, PASS, np.int32), np.ones(1, np.float32), Aimer(()).outlets


@dataclass(frozen=True)
class Spotted:
    number: int  # the same for as long as it is followed
    outline: np.ndarray
    label: str
    confidence: float
    portrait: np.ndarray | None  # once, when it is first seen steadily


class Spotter:
    def __init__(self, source: Source) -> None:
        self._source, self._finder = source, source.background and Finder(source.background, _UNTAUGHT)
        self._classifier: Classifier | None = None
        self._take: tuple[object, ...] = ()
        self._first = 0  # added to the tracker's numbers, which begin again with each take
        self._portrayed: set[int] = set()

    def use(self, classifier: Classifier) -> None:
        self._classifier = classifier
        if self._finder:
            self._finder.expect(self._product)

    def look_again(self) -> None:
        """Give a portrait of each object in view once more."""
        self._portrayed = set()

    @property
    def _product(self) -> Product:
        return self._classifier.model.usual_size.product() if self._classifier else _UNTAUGHT

    def spot(self, frame: Frame) -> list[Spotted]:
        pixels, model = frame.pixels, self._classifier.model if self._classifier else None
        finder, blobs = (
            (self._finder, self._finder.find(pixels)) if self._finder else find_in_photo(pixels, self._product)
        )
        blobs = blobs[blobs["cells"] >= _LEAST_CELLS][:_MOST_OBJECTS]
        tracks = self._follow(frame, blobs)
        blobs, mm_per_px = blobs[tracks["spot"]], (model and model.mm_per_px) or 1.0
        patches, verdicts = self._judge(finder, blobs, mm_per_px)
        spotted, numbers = [], (tracks["number"] + self._first).tolist()
        for row, (number, verdict) in enumerate(zip(numbers, verdicts, strict=True)):
            picture = None
            if number not in self._portrayed and tracks[row]["seen"] >= _STEADY and not blobs[row]["is_clump"]:
                picture = portrait(pixels, finder, finder.cut(blobs[row : row + 1], _PORTRAIT_PX, 1.0), 0, 1.0)
                self._portrayed.add(number)
            spotted.append(Spotted(number, outline_px(patches, row, mm_per_px), *verdict, picture))
        self._tracker.settle(_PASSING, _EVEN, _NO_OUTLETS, frame.exposed_ns)
        self._portrayed &= set((self._tracker.tracks["number"] + self._first).tolist())
        if self._finder:
            self._finder.adapt()
        return spotted

    def _follow(self, frame: Frame, blobs: np.ndarray) -> np.ndarray:
        """Return the tracks of the objects that are wholly in view."""
        if self._take != (take := (self._source.takes, frame.pixels.shape)):
            view = View(cast(Direction, self._source.direction), 1.0, frame.pixels.shape[1], len(frame.pixels))
            self._take, self._tracker, self._first = take, Tracker(view, 1), self._first + (1 << 24)
        self._tracker.follow(blobs, frame.exposed_ns, 0)
        tracks = self._tracker.tracks[self._tracker.tracks["spot"] != NONE]
        own = blobs[tracks["spot"]]
        return tracks[~(own["cut_x"] | own["cut_y"] | (own["reaches_edge"] & (self._finder is None)))]  # such as a hand

    def _judge(self, finder: Finder, blobs: np.ndarray, mm_per_px: float) -> tuple[Patches, list[tuple[str, float]]]:
        if not (classifier := self._classifier):
            return finder.cut(blobs, PATCH_PX, mm_per_px), [("", 1.0)] * len(blobs)
        patches, scores = classifier.judge(finder, blobs, mm_per_px, classifier.model.size_offset_mm)
        return patches, list(zip(*classifier.name(scores, blobs), strict=True))


def rehearse(classifier: Classifier) -> None:
    """Compile all that a frame needs, which the first time takes longer than a page would wait."""
    pixels, spotter = np.full((200, 200, 3), 190, np.uint8), Spotter(Source())
    pixels[80:120, 80:120] = 0, 0, 120
    spotter.use(classifier)
    for exposed_ns in range(1, _STEADY + 2):
        spotter.spot(Frame(pixels, exposed_ns))
