"""The virtual rig as the machine of `sortbin run --sim`."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from edge.cameras.camera import LiveCamera
from edge.photo_set import held_back, pictures_under
from edge.records.index import Entry
from edge.records.memory import Memory
from edge.records.store import Store, digest_of
from edge.rig import REFERENCE, CameraSettings, Rig
from edge.valves.outputs import Outputs
from edge.virtual import DRAWN_MODEL
from edge.virtual.bank import bank_path
from edge.virtual.boards import Plank, board_line
from edge.virtual.live import LiveRig
from edge.virtual.scene import load_scene
from edge.virtual.stock import stock_of
from edge.virtual.world import Simulation
from edge.wiring import safely_wired, with_feeder

log = logging.getLogger(__name__)

_DRAWN_PER_CLASS = 12


class Practice:
    def __init__(
        self, scene: Path | None, photos: Path | None, rate: float, seed: int, state: Path, group_by: str | None
    ) -> None:
        self.group_by, self._scene_file = group_by, scene
        self.scene, self.photos, self.rate, self.seed, self.bank = (
            load_scene(scene),
            photos,
            rate,
            seed,
            bank_path(state),
        )
        self.waiting: LiveRig | None = LiveRig(self.bank)

    @staticmethod
    def memory(store: Store, fixed_rig: tuple[Path, bytes] | None, with_drawn_model: bool) -> Memory:
        """Return a memory that starts from the reference rig, and checks pins as a board would."""
        spare = {"belt": msgspec.to_builtins(REFERENCE.belt), "outlet": list(msgspec.to_builtins(REFERENCE.outlet))}
        memory = Memory(store, lambda rig: safely_wired(with_feeder(rig)), fixed_rig, spare)
        if with_drawn_model:
            content = DRAWN_MODEL.read_bytes()
            memory.change(lambda index: index.with_model(Entry(DRAWN_MODEL.stem, digest_of(content))), content)
        return memory

    def close(self) -> None:
        if self.waiting:
            self.waiting.close()

    @contextmanager
    def machine(self, memory: Memory, rig: Rig) -> Iterator[tuple[LiveCamera, Outputs]]:
        scene, model = self.scene, memory.now.model
        planks: tuple[Plank, ...] = ()
        if model and not memory.now.product:
            photos = pictures_under(held_back(self.photos)) if self.photos else []
            scene, planks = board_line(rig, self._scene_file, photos, self.seed)
        sprites = [] if planks else stock_of(self.photos, self.group_by, self.seed, _DRAWN_PER_CLASS)
        good = {sprite.label for sprite in sprites} & {*(model.classifier.model.keep if model else ())} or {"ripe"}
        try:
            suited = msgspec.convert(memory.now.table.get("camera", {}), CameraSettings)
        except msgspec.ValidationError:
            suited = rig.camera
        simulation = Simulation(
            scene, sprites, frozenset(good), self.rate, self.seed, rig.control, suited, len(rig.side_camera), planks
        )
        live, self.waiting = self.waiting or LiveRig(self.bank), None
        with closing(live):
            live.begin(simulation).adjust(rig.camera)
            yield live, live.valves(rig)
            with suppress(EOFError, ConnectionError):
                truth = live.truth()
                shares = (100 * (truth.ejected_share(good) or 0) for good in (False, True))
                summary = "{} fed, {:.1f}% of rejects removed, {:.1f}% of good lost.".format(truth.fed, *shares)
                log.info("Simulated: %s", f"{truth.marking.boards} boards fed." if truth.marking else summary)
