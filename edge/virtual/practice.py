"""The virtual rig as the machine of `sortbin run --sim`."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from edge.cameras.camera import Camera
from edge.cameras.clip import read_frame
from edge.errors import SortbinError
from edge.photo_set import is_split, list_photos
from edge.records.intake import Intake
from edge.records.store import Store
from edge.rig import REFERENCE, Rig, safely_wired, with_feeder
from edge.valves.outputs import Outputs
from edge.virtual import DRAWN_MODEL
from edge.virtual.drawn import draw_cherries
from edge.virtual.live import LiveRig
from edge.virtual.scene import load_scene
from edge.virtual.sprites import Sprite, cut_out
from edge.virtual.wire import bank_path
from edge.virtual.world import Simulation

log = logging.getLogger(__name__)

_DRAWN_PER_CLASS = 12
_MAX_PHOTOS = 400


class Practice:
    def __init__(self, scene: Path | None, photos: Path | None, rate: float, seed: int, state: Path) -> None:
        self.scene, self.photos, self.rate, self.seed, self.bank = (
            load_scene(scene),
            photos,
            rate,
            seed,
            bank_path(state),
        )
        self.waiting: LiveRig | None = LiveRig(self.bank)

    def intake(self, store: Store, inbox: Path | None, fixed_rig: Rig | None, with_drawn_model: bool) -> Intake:
        """Return an intake that starts from the reference rig, and checks pins as a board would."""
        if with_drawn_model:
            store.take((DRAWN_MODEL.stem, DRAWN_MODEL.read_bytes()), None)
        intake = Intake(store, inbox, lambda rig: safely_wired(with_feeder(rig)), fixed_rig)
        intake.look(may_change_rig=True)
        intake.rig = intake.rig or with_feeder(REFERENCE)
        return intake

    def close(self) -> None:
        if self.waiting:
            self.waiting.close()

    @contextmanager
    def machine(self, intake: Intake, rig: Rig) -> Iterator[tuple[Camera, Outputs]]:
        keep = intake.model and intake.model.classifier.model.keep
        simulation = Simulation(
            self.scene, self._sprites(), frozenset(keep or ["ripe"]), self.rate, self.seed, rig.control
        )
        live, self.waiting = self.waiting or LiveRig(self.bank), None
        with closing(live):
            yield live.begin(simulation), live.valves(rig)
            with suppress(EOFError, ConnectionError):
                truth = live.truth()
                shares = (100 * (truth.ejected_share(good) or 0) for good in (False, True))
                log.info("Simulated: %d fed, %.1f%% of rejects removed, %.1f%% of good lost.", truth.fed, *shares)

    def _sprites(self) -> list[Sprite]:
        if self.photos is None:
            return draw_cherries(_DRAWN_PER_CLASS, self.seed + 1)
        photos = list_photos(self.photos / "test" if is_split(self.photos) else self.photos)
        cut = (cut_out(read_frame(photo.path), photo.label) for photo in photos[:: len(photos) // _MAX_PHOTOS + 1])
        if not (sprites := [sprite for sprite in cut if sprite]):
            raise SortbinError(f"No object was found in the photos of {self.photos}. Give other photos.")
        return sprites
