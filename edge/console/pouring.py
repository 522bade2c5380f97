"""Having a person pour objects past the camera, while the feeder is off."""

from collections.abc import Callable

import numpy as np

from calibration.background import Background
from edge.cameras.camera import Frame
from edge.console.desk import Desk
from edge.console.looking import no_frames, show_frames_to, steady_view
from edge.console.talk import LISTEN, Live, Prompt, Talk
from edge.errors import SortbinError
from edge.inference.model import Model
from edge.phrases import _, joined
from edge.service.faults import ADVICE
from edge.service.object_line import ObjectLine
from edge.service.service import Service
from edge.teaching.handful import Handful
from edge.teaching.lessons import PATCH_PX
from edge.vision.patches import Patches, join_patches
from edge.vision.sizing import ANYTHING

_QUIET_NS = 1_500_000_000  # stains, unlike a handful, keep coming


def _known_belt(service: Service) -> Background | None:
    line = service.line
    return service.outfit.belt or (
        line.sorter.finder.background if isinstance(line, ObjectLine) and line.is_trusted else None
    )


def watch_belt(
    desk: Desk, model: Model | None, is_new: bool, on_gone: Callable[[Service, np.ndarray], None] | None = None
) -> Talk[Handful]:
    """Begin to follow objects. The machine must be attended. `on_gone` gets their verdicts, in the frame loop."""
    belt, service = desk.ask(_known_belt) or (yield from steady_view(desk)), desk.ask(lambda service: service)
    patch_px, like = (model.patch_px, model.usual_size.product()) if model else (PATCH_PX, ANYTHING)
    product = None if is_new else model  # a new variety may be as pale as a stain
    handful = Handful(belt, desk.rig.belt.view(belt.size_px), desk.rig.camera.period_ns, patch_px, like, product)

    def take(frame: Frame) -> None:
        if len(gone := handful.take(frame, service.clock())) and on_gone:
            on_gone(service, gone)

    show_frames_to(desk, take)
    if not (yield from desk.until(lambda: handful.sees_belt is not None, 15)):
        raise no_frames(desk)
    if not handful.sees_belt:
        raise SortbinError(ADVICE["belt-changed"])
    return handful


def pour(desk: Desk, instruction: str, model: Model | None, is_new: bool) -> Talk[Patches]:
    """Return a patch of each object that goes by until the person presses Enter. No valve fires."""
    with desk.attending():
        handful = yield from watch_belt(desk, model, is_new)
        yield Prompt(joined([instruction, _("Then press Enter.")]))
        while (words := (yield LISTEN)) is None or (words and not words.maybe("ok", "yes")):
            yield Prompt(_("Press Enter when all are poured.")) if words else Live(_("Seen: {}", len(handful.patches)))
        last = [0, 0]  # the count, and when something last moved

        def is_quiet() -> bool:
            if desk.ask(lambda service: handful.tracker.is_busy) or len(handful.patches) != last[0] or not last[1]:
                last[:] = len(handful.patches), desk.clock()
            return desk.clock() - last[1] > _QUIET_NS

        if not (yield from desk.until(is_quiet, 10)):
            raise SortbinError(_("Objects or heavy stains are going by. Empty and clean the belt, and try again."))
    if not handful.patches:
        raise SortbinError(_("Nothing was seen to go by. Run the belt, and pour upstream of the camera."))
    return join_patches(handful.patches)
