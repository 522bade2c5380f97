"""The console's `sim` command: a person's hands and eyes at the virtual rig. It runs where the world does."""

import numpy as np

from edge.errors import SortbinError
from edge.keys import with_key
from edge.phrases import _
from edge.typed import Words
from edge.virtual import props
from edge.virtual.scene import Scene
from edge.virtual.world import World

_POUR_PER_S = 12
_FIXED = ("width_px", "height_px", "fps")


def _pour(world: World, words: Words, rng: np.random.Generator) -> str:
    count = words.whole_number(1, 500)
    if not world.feeder.labels:
        raise SortbinError(_("This virtual rig has only boards."))
    label = words.choice(world.feeder.labels) if words else None
    world.prop = None
    world.feeder.pour(count, label, _POUR_PER_S, world.now_ns)
    return _("Pouring {}.", count)


def _lay(world: World, words: Words, rng: np.random.Generator) -> str:
    what, scene = words.keyword("white", "grey", "sheet", "coin", "nothing"), world.scene
    outlet, across_mm = world.jets.last_blown
    if what == "coin":
        along_mm = words.number(-5000, 5000) if words else -scene.view.length_mm / 6
        world.prop = props.coin(scene, along_mm, across_mm, rng)
    elif what == "sheet":
        world.prop = props.printed_sheet(scene, outlet, rng)
    else:
        world.prop = None if what == "nothing" else props.plain_sheet(scene, grey=what == "grey")
    return _("Done.")


def _count(world: World, words: Words, rng: np.random.Generator) -> str:
    outlet, across_mm = world.jets.last_blown
    from_middle_mm = across_mm - outlet.first_nozzle_mm - outlet.pitch_mm * (len(outlet.pins) - 1) / 2
    side = "A" if from_middle_mm * props.side_a(world.scene) > 0 else "B"
    return _("Blown off: {}. Passed: {}. The last air came on side {}.", *world.empty_bins(), side)


def _set(world: World, words: Words, rng: np.random.Generator) -> str:
    scene = with_key(world.scene, words, Scene, _("scene"))
    if any(getattr(scene.camera, key) != getattr(world.scene.camera, key) for key in _FIXED):
        raise SortbinError(_("Only a scene file can change {}.", ", ".join(_FIXED)))
    world.change(scene)
    return _("Done.")


_ACTIONS = {"pour": _pour, "lay": _lay, "count": _count, "set": _set}


def act(world: World, words: Words) -> str | SortbinError:
    """Do as told. A mistake is returned, since it may have to cross to another process."""
    try:
        return _ACTIONS[words.keyword(*_ACTIONS)](world, words, np.random.default_rng(world.now_ns))
    except SortbinError as error:
        return error
