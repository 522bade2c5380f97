"""A bin that sorts lot after lot, with faults, pushes and console traffic at random, and an audit of every object."""

import random
from collections import Counter

from msgspec.structs import replace

from edge.inference.model_file import load, pack
from edge.records.inbox import push
from edge.rig import REFERENCE
from edge.virtual import DRAWN_MODEL
from edge.virtual.scene import Feed, Mishap, Scene
from tests.bins import FEEDER, RIG_TEXT, Bin

RATE = 450
MISHAPS = "camera-silent", "camera-slow", "lamp-dark", "lens-blocked", "no-air"
_LOOKS = "status", "status --json", "lot", "lots", "log", "faults", "classes", "models", "rig", "view 32", "ayuda"
_CHANGES = "lot new", "lot new lote 7", "rollback", "sensitivity ripe 1", "sensitivity ripe 0", "usual 25", "collect 1"
_REFUSED = "valve all", "calibrate belt", "set pitch_mm 3", "teach ripe", "x" * 300


class Soak:
    """`fates` counts each object once, by the virtual rig's truth, as it falls into a bin."""

    def __init__(self, folder, seed=0):
        scene = Scene(outlet=(replace(REFERENCE.outlet[0], distance_mm=250),), feed=Feed(speed_mm_s=3000))
        self.bin = Bin(folder, rig=RIG_TEXT.replace("= 150 ", "= 250 "), scene=scene, rate=RATE, seed=seed)
        self.fates, self.events, self.verdicts = Counter(), Counter(), 0
        self.false_verdicts = 0  # on nothing, or on an object that had one
        self._rng, self._world, self._model = random.Random(seed), self.bin.machine.world, load(DRAWN_MODEL).model
        self._judged, self._mishap_ns = {}, None
        books = self.bin.service.books
        self._count, self._bin, books.count, self._world._bin = books.count, self._world._bin, self._note, self._land

    def sort_a_while(self, longest_s=20):
        """From a start, to a stop or a fault, and on until the belt is clear."""
        sorter, rng, self._mishap_ns = self.bin, self._rng, None
        assert sorter.ask("start")["state"] == "sorting", sorter.status
        for _ in range(rng.randint(2, 4 * longest_s)):
            rng.choice([self._type, self._type, self._type, self._babble, self._push] + [lambda: None] * 5)()
            sorter.run(rng.uniform(0, 0.5))
        assert sorter.status.state == "sorting", sorter.status
        if rng.random() < 0.5:
            self._mishap_ns, kind = sorter.machine.clock(), rng.choice(MISHAPS)
            self._world.scene = replace(self._world.scene, mishap=(Mishap(kind, self._mishap_ns / 1e9, 1.5),))
            assert sorter.run(2).status.fault, kind
            assert sorter.lots[-1].holds_unsorted
            self.events["faults"] += 1
        sorter.type("\x15stop")
        sorter.run(1.5)
        assert self._world.is_clear
        assert not sorter.high & {FEEDER, *sorter.service.rig.limits}

    def _type(self):
        self.bin.type("\x15" + self._rng.choice(self._rng.choice([_LOOKS, _LOOKS, _CHANGES, _REFUSED])))
        self.events["console lines"] += 1

    def _babble(self):
        self.bin.session.hear(self._rng.randbytes(300) + b"\r")
        self.events["bursts of noise"] += 1

    def _push(self):
        content = pack(replace(self._model, recipe=str(self.events.total())))
        is_whole = self._rng.random() < 0.7
        push(self.bin.card, f"m{self._rng.randrange(9)}", content if is_whole else content[:-99], None)
        self.events["pushes" if is_whole else "damaged pushes"] += 1

    def _note(self, verdicts, sorter, unsorted):
        """Find the object that each counted verdict is about."""
        for each in verdicts if self.bin.service.books.is_open else ():
            seen_ns, along_mm, across_mm = int(each["motion"]["seen_ns"]), each["last_along_mm"], each["last_across_mm"]
            near = (body for body in self._world.bodies if abs(body.across_mm - across_mm) < body.radius_mm)
            gaps = {body: abs(body.along_mm(seen_ns) - along_mm) / body.radius_mm for body in near}
            body = min(
                gaps, key=lambda body: gaps[body] + abs(body.across_mm - across_mm) / body.radius_mm, default=None
            )
            if body is None or gaps[body] > 1 or body in self._judged:
                self.false_verdicts += not self._mishap_ns
            else:
                self._judged[body] = bool(each["outlet"] >= 0)
            self.verdicts += 1
        self._count(verdicts, sorter, unsorted)

    def _land(self, body):
        ejected, meant = self._world.jets.outlet_of(body) is not None, self._judged.pop(body, None)
        if self._mishap_ns and body.reaches_ns(300) > self._mishap_ns:
            self.fates["on the belt in a fault, which marked the lot"] += 1
        elif meant is None:
            self.fates["no verdict"] += 1
        else:
            self.fates["counted, and aimed at but missed" if meant > ejected else "counted"] += 1
        self._bin(body)
