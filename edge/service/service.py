"""The bin's states: stopped, starting, sorting, clearing the belt, and fault."""

import logging
from enum import Enum, auto

import numpy as np

from edge.cameras.camera import Camera, Frame
from edge.clock import SECOND_NS, Clock
from edge.rig import Rig
from edge.service.books import Books
from edge.service.faults import Fault
from edge.service.keeper import Keeper
from edge.service.line import LEARN_FRAMES, Line
from edge.service.panel import Panel
from edge.valves.outputs import Outputs, ValvesDeadError

log = logging.getLogger(__name__)

_WAIT_S = 0.02  # for a frame, between heartbeats
_SILENT_NS = 3 * SECOND_NS // 10
_CAMERA_START_NS = 15 * SECOND_NS
_CHECK_NS = SECOND_NS // 8  # of watching for faults before the feeder starts
_NOTHING_SEEN_NS = 20 * SECOND_NS
_RESUME_NS = 5 * SECOND_NS


class Phase(Enum):
    STOPPED = auto()
    STARTING = auto()
    SORTING = auto()
    CLEARING = auto()
    FAULT = auto()


class Service:
    """Call `turn` for as long as it is to run. All of its methods belong to that one thread."""

    def __init__(self, rig: Rig, camera: Camera, outputs: Outputs, clock: Clock, keeper: Keeper) -> None:
        self.rig, self.keeper, self._camera, self._clock = rig, keeper, camera, clock
        self.panel, self.books = Panel(outputs, rig.control, clock), Books(keeper, clock)
        self.model = keeper.intake.model
        self.line: Line | None = None
        self.fault: Fault | None = None
        self._empty_frames: list[np.ndarray] = []
        self.phase_ns = self._active_ns = clock()
        self._silent_ns = clock() + _CAMERA_START_NS
        self.phase = Phase.STOPPED
        if keeper.intake.model_problem:
            self._fail(Fault("bad-model", keeper.intake.model_problem))
        elif "valves-dead" in keeper.last_faults:
            self._fail(Fault("valves-dead"))
        elif rig.control.auto_start:
            self.start()

    @property
    def is_running(self) -> bool:
        return self.phase not in (Phase.STOPPED, Phase.FAULT)

    @property
    def camera_problem(self) -> str:
        return getattr(self._camera, "problem", "")

    def start(self) -> None:
        if self.phase == Phase.CLEARING:
            self._enter(Phase.SORTING)
        elif not self.is_running:
            if self.line and not self.line.proven:
                self.line = None  # its background may have been learned before the lamp was lit
            if self.line:
                self.line.forgive()
            self.fault, self._empty_frames = None, []
            self._enter(Phase.STARTING)

    def stop(self) -> None:
        """Halt the feeder, and sort on until the belt is clear. In a fault, silence the alarm."""
        if self.phase != Phase.CLEARING:
            self.fault = None
            self._enter(Phase.CLEARING if self.phase == Phase.SORTING else Phase.STOPPED)

    def abandon(self) -> None:
        """End at once, for a shutdown that cannot wait for the belt."""
        if self.panel.armed:
            self._fail(Fault("stopped-early"))

    def turn(self) -> None:
        """Wait briefly for a frame, sort it, and act on whatever has changed."""
        try:
            frame = self._camera.read(_WAIT_S)
            self._adopt_model()
            if frame:
                self._silent_ns = self._clock() + max(_SILENT_NS, 4 * self._camera.period_ns)
                self._take(frame)
            if not frame or not self.line or self.line.blindness:
                self.panel.schedule([])  # the heartbeat that a sorted frame would have sent
            if self.panel.poll():
                (self.stop if self.is_running else self.start)()
            if self.is_running and (fault := self._find_fault()):
                self._fail(fault)
            self._advance()
            self._show()
        except ValvesDeadError:
            self.fault, self.phase = Fault("valves-dead"), Phase.FAULT
            self.books.close(self.fault.name)
            raise

    def _take(self, frame: Frame) -> None:
        if self.line:
            if self.line.take(frame, self.books):
                self._active_ns, self.line.proven = self._clock(), self.line.proven or self.panel.armed
        elif self.phase == Phase.STARTING and self.model:
            self._empty_frames.append(frame.pixels.copy())
            if len(self._empty_frames) == LEARN_FRAMES:
                empty, self._empty_frames, classifier = self._empty_frames, [], self.model.classifier
                self.line = Line(empty, classifier, self.rig, self._camera.period_ns, self.panel, self._clock)
                self._enter(Phase.STARTING)

    def _adopt_model(self) -> None:
        model = self.keeper.intake.model
        if model is None or model is self.model or self.keeper.intake.rig != self.rig:
            return
        if self.line:
            self.line.use(model.classifier, self.books)
        if self.panel.armed:
            self.books.open(model.name)
        self.model = model
        if self.fault and self.fault.name in ("no-model", "bad-model") and not self.rig.control.auto_start:
            self.stop()

    def _find_fault(self) -> Fault | None:
        now_ns, problem = self._clock(), self.keeper.intake.model_problem
        if self.model is None:
            return Fault("bad-model", problem) if problem else Fault("no-model")
        if self.panel.outputs.tripped and self.panel.armed:
            return Fault("stalled")
        if now_ns > self._silent_ns:
            return Fault("camera-silent", self.camera_problem)
        if self.line and self.line.problem:
            return Fault(self.line.problem)
        if not self.panel.has_air:
            return Fault("no-air")
        unproven = self.line and not self.line.proven and self.rig.control.feeder is not None
        if unproven and self.phase == Phase.SORTING and now_ns - self.phase_ns > _NOTHING_SEEN_NS:
            return Fault("nothing-seen")
        return None

    def _advance(self) -> None:
        now_ns = self._clock()
        if self.panel.outputs.tripped and not self.panel.armed:
            self.panel.halt()
        elif self.phase == Phase.STARTING and self.line and self.model and now_ns - self.phase_ns >= _CHECK_NS:
            if self._silent_ns - now_ns > _SILENT_NS // 2:  # a frame has just come
                self.panel.armed = True
                self.books.open(self.model.name)
                self._enter(Phase.SORTING)
        elif self.phase == Phase.CLEARING and self.line:
            self._active_ns = now_ns if self.line.is_busy else max(self._active_ns, self.phase_ns)
            if now_ns > max(self._active_ns + self.rig.control.clear_s * SECOND_NS, self.panel.busy_until_ns):
                self.panel.halt()
                self.books.close()
                self._enter(Phase.STOPPED)
        elif self.phase == Phase.FAULT and self.rig.control.auto_start and now_ns - self.phase_ns > _RESUME_NS:
            self.start()

    def _fail(self, fault: Fault) -> None:
        self._enter(Phase.FAULT)
        self.fault = fault
        self.panel.halt()
        self.books.close(fault.name)
        log.error("Fault %s. %s", fault.name, fault.advice)

    def _enter(self, phase: Phase) -> None:
        if phase not in (self.phase, Phase.FAULT):
            log.info("%s.", phase.name.capitalize())
        self.phase, self.phase_ns = phase, self._clock()
        self.keeper.is_sorting = self.is_running

    def _show(self) -> None:
        """The lamp is steady while sorting, blinks slowly when ready, and quickly in a fault."""
        blink_ns = SECOND_NS // 8 if self.phase == Phase.FAULT else SECOND_NS
        lamp = self.is_running or self._clock() // blink_ns % 2 == 0
        self.panel.show(feeder=self.phase == Phase.SORTING, alarm=self.phase == Phase.FAULT, lamp=lamp)
