"""A whole bin on the virtual clock, with its console, and a technician who uses it. The benchmarks use them too."""

import json
import re

from msgspec.structs import replace

from edge.clock import SECOND_NS
from edge.console.desk import Desk
from edge.console.session import Session
from edge.records.inbox import push
from edge.records.ledger import Ledger
from edge.records.memory import Memory
from edge.records.store import Store
from edge.service.keeper import Keeper
from edge.service.service import Service
from edge.service.status import status_of
from edge.virtual import DRAWN_MODEL
from edge.virtual.drawn import draw_cherries
from edge.virtual.scene import Scene
from edge.virtual.stepped import SteppedRig
from edge.virtual.world import Simulation
from edge.wiring import safely_wired
from tests.pictures import RIG_FILE

FEEDER, ALARM, LAMP = 27, 4, 5
RIG_TEXT = RIG_FILE.read_text() + "pressure_pin = 7\nclear_s = 0.5\n"
SPRITES = draw_cherries(12, seed=3)

_TICK_NS = SECOND_NS // 20


class Bin:
    def __init__(
        self,
        folder,
        *mishaps,
        rig=RIG_TEXT,
        scene=None,
        rate=100,
        model=DRAWN_MODEL,
        sprites=SPRITES,
        seed=0,
        planks=(),
    ):
        self.card, self.state, self.sprites = folder, folder / "state", sprites
        self.state.mkdir(parents=True, exist_ok=True)
        (folder / "sortbin").mkdir(exist_ok=True)
        (folder / "sortbin" / "rig.toml").write_text(rig)
        if model:
            push(self.card, model.stem, model.read_bytes(), None)
        self.keeper = Keeper(Memory(Store(self.state), safely_wired), folder / "sortbin")
        self.keeper.work()
        rig, scene = self.keeper.memory.now.rig, replace(scene or Scene(), mishap=mishaps)
        self.machine = SteppedRig(
            Simulation(
                scene, sprites, frozenset(["ripe"]), rate, seed, rig.control, sides=len(rig.side_camera), planks=planks
            )
        )
        self.machine.adjust(rig.camera)
        self.high, self.valve_edges, wired_edge = set(), 0, self.machine.world.edge

        def edge(pin, level, time_ns):
            (self.high.add if level else self.high.discard)(pin)
            self.valve_edges += pin in rig.limits
            wired_edge(pin, level, time_ns)

        self.machine.world.edge = edge
        self.outputs = self.machine.valves(rig)
        self.service = Service(rig, self.machine, self.outputs, self.machine.clock, self.keeper)
        self.service.boot()
        self.desk = Desk(self.keeper, lambda function: function(self.service), self.machine.clock, folder / "stick")
        self.screen = bytearray()
        self.session = Session(self.desk, self.screen.extend)

    def run(self, seconds, until=None):
        clock = self.machine.clock
        end_ns, tick_ns = clock() + seconds * SECOND_NS, clock()
        while clock() < end_ns and not (until and until(self.status)):
            self.service.turn()
            if clock() > tick_ns:
                self.session.tick()
                tick_ns = clock() + _TICK_NS
        self.keeper.work()
        return self

    def start(self):
        self.service.start()
        return self

    def finish(self):
        self.service.stop()
        return self.run(3, lambda status: status.state == "stopped")

    def type(self, line, seconds=0):
        """Type as a person does, and return what the terminal shows in so long."""
        self.screen.clear()
        self.session.hear(f"{line}\r".encode())
        self.run(seconds)
        return self.screen.decode()

    def send(self, line):
        """Send a line as a script does, and return the answer."""
        self.type(f"{line} --json")
        for _ in range(1200):
            if self.screen:
                return json.loads(self.screen)
            self.run(0.05)
        raise AssertionError(f"no answer to {line}")

    def ask(self, *lines):
        """Send lines that must all be accepted, and return the last answer."""
        for line in lines:
            answer = self.send(line)
            assert "error" not in answer, (line, answer)
        return answer

    def pour(self, count, label=""):
        self.ask(f"sim pour {count} {label}")
        return self.run(count / 12 + 1.2)

    def teach(self, label, count=30):
        self.ask(f"teach {label}")
        return self.pour(count, label).ask("")

    def calibrate_light(self):
        return self.ask("calibrate light", "sim lay white", "", "sim lay nothing", "")

    def calibrate_sheet(self):
        self.ask("calibrate sheet", "sim lay sheet", "", "")
        answer = self.ask(re.search(r"side (\w)", self.ask("sim count")["text"][0])[1])
        self.ask("sim lay nothing")
        return answer

    def calibrate_coin(self):
        self.ask("calibrate coin", "24", "sim lay coin -30", "", "sim lay coin -30", "", "sim lay coin 30", "")
        answer = self.ask(str(self.machine.world.scene.outlet[0].distance_mm - 30))  # by a ruler
        self.ask("sim lay nothing")
        return answer

    def calibrate_timing(self, other_speed=None):
        self.ask("sim count")
        answer = self.send("calibrate timing")
        while "ask" in answer:
            if count := re.match(r"Drop (\d+)", answer["ask"]):
                answer = self.send(re.search(r"\d+", self.pour(int(count[1])).ask("sim count")["text"][0])[0])
            else:
                assert "Have you?" in answer["ask"], answer
                if other_speed:
                    self.ask(f"sim set speed_mm_s {other_speed}")
                answer = self.send("yes" if other_speed else "no")
        return answer

    def sort(self, seconds):
        """Sort from a start to a stop, and return the shares of rejects removed and of good lost."""
        self.machine.truth().bins.clear()
        self.ask("start")
        self.last = self.run(seconds).ask("status")
        self.ask("stop")
        truth = self.run(1.5).machine.truth()
        return truth.ejected_share(good=False), truth.ejected_share(good=True)

    @property
    def status(self):
        return status_of(self.service)

    @property
    def lots(self):
        return Ledger(self.state).lots()

    @property
    def rejects_passed(self):
        return sum(n for (label, outlet), n in self.machine.truth().bins.items() if label != "ripe" and not outlet)
