"""The bin's states: stopped, starting, sorting, clearing the belt, and fault."""

import logging
from collections.abc import Callable

from calibration.background import Background
from edge.cameras.camera import Frame, LiveCamera
from edge.clock import SECOND_NS, Clock
from edge.inference.surface_model import Inspector
from edge.records.memory import Named, Outfit
from edge.rig import Rig
from edge.service.books import Books
from edge.service.faults import Fault
from edge.service.keeper import Keeper
from edge.service.learning import Learning
from edge.service.line import Line
from edge.service.meter import Meter
from edge.service.object_line import ObjectLine
from edge.service.panel import Panel
from edge.service.phase import Phase
from edge.service.surface_line import SurfaceLine
from edge.sorting.modes import sorter_for
from edge.sorting.surface_loop import SurfaceSorter
from edge.valves.link import setup_for
from edge.valves.outputs import Outputs, ValvesDeadError

log = logging.getLogger(__name__)

_WAIT_S = 0.02  # for a frame, between heartbeats
_SILENT_NS = 3 * SECOND_NS // 10
_CAMERA_START_NS = 15 * SECOND_NS
_CHECK_NS = SECOND_NS // 8  # of watching for faults before the feeder starts
_NOTHING_SEEN_NS = 20 * SECOND_NS
_RESUME_NS = 5 * SECOND_NS

Viewer = Callable[["Service", Frame], None]


def _wiring(rig: Rig) -> object:
    return setup_for(rig), rig.side_camera


class Service:
    """Call `turn` for as long as it is to run. All of its methods belong to that one thread.

    With a `standing` fault there is no machine to run, and it only answers the console.
    """

    def __init__(
        self,
        rig: Rig,
        camera: LiveCamera,
        outputs: Outputs,
        clock: Clock,
        keeper: Keeper,
        standing: Fault | None = None,
    ) -> None:
        self.rig, self.keeper, self.camera, self.clock, self.standing = rig, keeper, camera, clock, standing
        self.meter, self.books, self.outfit = Meter(clock), Books(keeper, clock), keeper.memory.now
        self.panel = Panel(outputs, rig.control, self.meter, clock)
        self.line: Line | None = None
        self.fault: Fault | None = None
        self.onlooker: Callable[[Frame], None] | None = None  # is shown every frame
        self.viewer: Viewer | None = None  # likewise, whatever the console is doing
        self.is_attended = self.is_ending = False
        self._learning = Learning(None, 0)
        self.phase_ns = self.active_ns = self._turned_ns = clock()
        self.phase, self._silent_ns = Phase.STOPPED, clock() + _CAMERA_START_NS
        if standing:
            self.phase, self.fault = Phase.FAULT, standing

    def boot(self) -> None:
        if self.standing:
            return
        if self.outfit.model_problem:
            self.fail(Fault("bad-model", self.outfit.model_problem))
        elif "valves-dead" in self.keeper.last_faults:
            self.fail(Fault("valves-dead"))
        elif self.rig.control.auto_start:
            self.start()

    @property
    def model(self) -> Named | None:
        return self.outfit.model

    @property
    def is_running(self) -> bool:
        return self.phase not in (Phase.STOPPED, Phase.FAULT)

    @property
    def is_outdated(self) -> bool:
        """The rig has other pins now, so the machine must be opened anew."""
        now = self.keeper.memory.now
        if self.standing:
            return (now.rig, now.rig_problem) != (self.outfit.rig, self.outfit.rig_problem)
        return now.rig is not self.rig and (not now.rig or _wiring(now.rig) != _wiring(self.rig))

    def start(self) -> None:
        if self.standing or self.is_attended or self.is_ending:
            return
        if self.phase == Phase.CLEARING:
            self._enter(Phase.SORTING)
        elif not self.is_running:
            self.adopt()
            self.line = self.line if self.line and self.line.is_trusted else None
            if self.line:
                self.line.restart()
            self.fault, self._learning = None, Learning(self.outfit.belt, len(self.rig.side_camera))
            self.meter.restart()
            self._enter(Phase.STARTING)

    def stop(self) -> None:
        """Halt the feeder, and sort on until the belt is clear. In a fault, silence the alarm."""
        if self.phase != Phase.CLEARING and not self.standing:
            self.fault = None
            self._enter(Phase.CLEARING if self.phase == Phase.SORTING else Phase.STOPPED)

    def attend(self) -> bool:
        """Hand a stopped machine to a person, and say whether it was. Nothing starts it until `release`."""
        if not self.is_running:
            self.stop()
            self.is_attended = self.keeper.is_busy = True
        return self.is_attended

    def release(self) -> None:
        if self.is_attended:
            self.is_attended, self.keeper.is_busy, self.onlooker = False, False, None
            self.panel.halt()
            self.adopt()
            self._adjust_camera()
            if self.line:
                self.line.restart()

    def new_lot(self) -> None:
        if self.books.is_open and self.model:
            self.books.open(self.model.name)

    def end(self) -> None:
        self.is_ending = True
        self.stop()

    def abandon(self) -> None:
        """End at once, for a shutdown that cannot wait for the belt."""
        if self.books.is_open:
            self.fail(Fault("stopped-early"))

    def turn(self) -> None:
        """Wait briefly for a frame, sort it, and act on whatever has changed."""
        try:
            frame = self.camera.read(_WAIT_S)
            self.adopt()
            if frame:
                self._silent_ns = self.clock() + max(_SILENT_NS, 4 * self.camera.period_ns)
            if not (frame and self._take(frame)):
                self.panel.schedule([])  # the heartbeat that a sorted frame would have sent
            if self.panel.poll():
                (self.stop if self.is_running or self._would_resume else self.start)()
            if self.is_running and (fault := self._find_fault()):
                self.fail(fault)
            self._advance()
            self.panel.show(self.phase)
            self._turned_ns = self.clock()
        except ValvesDeadError:
            self.fault, self.phase = Fault("valves-dead"), Phase.FAULT
            self.books.close(self.fault.name)
            self.keeper.note_fault(self.fault)
            raise

    def fail(self, fault: Fault) -> None:
        self._enter(Phase.FAULT)
        self.fault = fault
        self.panel.halt()
        self.books.close(fault.name)
        self.keeper.note_fault(fault)

    def _take(self, frame: Frame) -> bool:
        """Say whether the frame was sorted."""
        began_ns, objects, line = self.clock(), 0, None if self.is_attended else self.line
        if line and (objects := line.take(frame)):
            self.active_ns = began_ns
        elif not line and self.phase == Phase.STARTING:
            self._open_line_on(frame)
        if self.onlooker:
            self.onlooker(frame)
        if self.viewer:
            self.viewer(self, frame)
        self.meter.count_frame(objects, began_ns)
        return bool(line and not line.is_blind)

    def _open_line_on(self, frame: Frame) -> None:
        if self.model and isinstance(self.model.classifier, Inspector):
            self._open_line((frame.pixels.shape[1], len(frame.pixels)), [])
        elif belts := self._learning.take(frame):
            self._open_line(belts[0].size_px, belts)

    def _open_line(self, size_px: tuple[int, int], belts: list[Background]) -> None:
        if not self.model:
            return
        classifier, period_ns = self.model.classifier, self.camera.period_ns
        sorter = sorter_for(classifier, (), self.rig, size_px, belts, period_ns, self.panel, self.clock)
        if isinstance(sorter, SurfaceSorter):
            line: Line = SurfaceLine(sorter, self.books, self.keeper)
        else:
            line = ObjectLine(sorter, belts[0] is self.outfit.belt, self.books, self.keeper.collection)
        line.use(classifier, self.outfit.index.choices)
        self.line = line
        self._enter(self.phase)

    def must_stop_for(self, new: Outfit) -> bool:
        """Say whether some settings bring another rig, belt or mode, and so need a new line."""
        other_mode = self.line and new.model and type(new.model.classifier) is not type(self.line.sorter.classifier)
        return bool(new.rig != self.rig or new.belt is not self.outfit.belt or other_mode)

    def adopt(self) -> None:
        """Take up new settings between two frames. What needs a new line waits until nothing is being sorted."""
        old, new = self.outfit, self.keeper.memory.now
        if new is old or self.standing or not new.rig:
            return
        if self.must_stop_for(new):
            if self.is_running or self.is_outdated:
                return
            same_picture = new.rig.camera == self.rig.camera and new.belt is old.belt
            line, self.line, self.rig, self.outfit = self.line, None, new.rig, new
            self._adjust_camera()
            if isinstance(line, ObjectLine) and line.is_trusted and same_picture and new.product:
                self._open_line(line.sorter.finder.background.size_px, [each.background for each in line.finders])
        self.outfit = new
        if self.line and new.model and (new.model is not old.model or new.index.choices != old.index.choices):
            self.line.use(new.model.classifier, new.index.choices)
        if new.model and new.model is not old.model:
            self.new_lot()
            if self.fault and self.fault.name in ("no-model", "bad-model") and not self.rig.control.auto_start:
                self.stop()

    def _adjust_camera(self) -> None:
        self.camera.adjust(self.rig.camera)
        self._silent_ns = self.clock() + _CAMERA_START_NS

    def _find_fault(self) -> Fault | None:
        now_ns, problem = self.clock(), self.outfit.model_problem
        if self.model is None:
            return Fault("bad-model", problem) if problem else Fault("no-model")
        if self.books.is_open and (self.panel.outputs.tripped or now_ns - self._turned_ns > _SILENT_NS):
            return Fault("stalled")
        if now_ns > self._silent_ns or (self.phase == Phase.STARTING and self.camera.problem):
            return Fault("camera-silent", self.camera.problem)
        if self.line and self.line.problem:
            return Fault(self.line.problem)
        if self.line and self.line.faint:
            return Fault("belt-too-alike", f"({', '.join(self.line.faint)})")
        if not self.panel.has_air:
            return Fault("no-air")
        unproven = self.line and not self.line.is_trusted and self.rig.control.feeder is not None
        if unproven and self.phase == Phase.SORTING and now_ns - self.phase_ns > _NOTHING_SEEN_NS:
            return Fault("nothing-seen")
        return None

    def _advance(self) -> None:
        now_ns = self.clock()
        if self.panel.outputs.tripped and not self.books.is_open:
            self.panel.halt()
        elif self.phase == Phase.STARTING and self.line and self.model and now_ns - self.phase_ns >= _CHECK_NS:
            if self.line.frames > 1 and self._silent_ns - now_ns > _SILENT_NS // 2:  # a frame has just come
                self.panel.armed = True
                self.panel.shots.clear()
                self.books.open(self.model.name)
                self._enter(Phase.SORTING)
        elif self.phase == Phase.CLEARING and self.line:
            self.active_ns = now_ns if self.line.is_busy else max(self.active_ns, self.phase_ns)
            if now_ns > max(self.active_ns + self.rig.control.clear_s * SECOND_NS, self.panel.busy_until_ns):
                self.panel.halt()
                self.books.close()
                self._enter(Phase.STOPPED)
        elif self._would_resume and now_ns - self.phase_ns > _RESUME_NS:
            self.start()

    @property
    def _would_resume(self) -> bool:
        """Not with a wrong model, where each try would throw more good crop away."""
        return bool(self.rig.control.auto_start and self.fault and self.fault.name != "too-many-rejects")

    def _enter(self, phase: Phase) -> None:
        if phase not in (self.phase, Phase.FAULT):
            log.info("%s.", phase.name.capitalize())
        self.phase, self.phase_ns = phase, self.clock()
        self.keeper.is_busy = self.is_running or self.is_attended
