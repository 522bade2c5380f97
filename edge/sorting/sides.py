"""Further cameras, which add their views to the tracks that the first one follows."""

import numpy as np

from calibration.background import Background
from edge.cameras.camera import Frame
from edge.inference.classifier import Classifier
from edge.rig import SideCamera
from edge.sorting.tracker import Tracker
from edge.vision.finder import Finder, whole


class SideView:
    """Objects must come in single file, since only their place along the belt says which is which."""

    def __init__(self, number: int, camera: SideCamera, background: Background) -> None:
        self._number, self._along_mm, self._offset_mm = number, camera.along_mm, camera.size_offset_mm
        self.finder, self._view = Finder(background), camera.belt.view(background.size_px)

    def expect(self, classifier: Classifier) -> None:
        self.finder.expect(classifier.model.product_at(self._view.mm_per_px))

    def look(self, frame: Frame, tracker: Tracker, classifier: Classifier) -> np.ndarray | None:
        """Return scores for the tracks that the tracker now takes to be due, if any are."""
        blobs, scores = whole(self.finder.find(frame.pixels)), None
        along_mm = self._view.to_belt(blobs["x_px"], blobs["y_px"])[0] + self._along_mm
        if len(due := blobs.take(tracker.pair_side(self._number, along_mm, blobs["cells"], frame.exposed_ns))):
            scores = classifier.judge(self.finder, due, self._view.mm_per_px, self._offset_mm)[1]
        self.finder.adapt()
        return scores
