"""The virtual nozzles. They know only pin edges, and knock out whatever their air touches."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence

from edge.clock import FAR_FUTURE_NS
from edge.rig import Outlet
from edge.virtual.bodies import Body

JET_MM = 5.0  # along the belt; across, a jet is one pitch wide


class Jets:
    def __init__(self, outlets: Sequence[Outlet], belt_ns: Callable[[int], int] = int) -> None:
        """Edges come by the clock. All else is in the belt's own time, which stands while it pauses."""
        self._belt_ns = belt_ns
        self.change(outlets)
        self._air: defaultdict[int, deque[list[int]]] = defaultdict(deque)  # per pin: [from_ns, until_ns]
        self._has_air, self.air_ns = True, 0

    def change(self, outlets: Sequence[Outlet]) -> None:
        self.outlets = sorted(outlets, key=lambda outlet: outlet.distance_mm)
        self._delay_ns = {pin: round(outlet.valve_delay_ms * 1e6) for outlet in outlets for pin in outlet.pins}
        self._last_pin = outlets[0].pins[0]

    @property
    def last_blown(self) -> tuple[Outlet, float]:
        """The outlet of the nozzle that blew last, and its place across the belt."""
        outlet = next(each for each in self.outlets if self._last_pin in each.pins)
        return outlet, outlet.first_nozzle_mm + outlet.pitch_mm * outlet.pins.index(self._last_pin)

    def set_pressure(self, has_air: bool, time_ns: int) -> None:
        if has_air != self._has_air:
            self._has_air = has_air
            for pin in () if has_air else list(self._air):
                self.edge(pin, False, time_ns)

    def edge(self, pin: int, level: bool, time_ns: int) -> None:
        if pin not in self._delay_ns:
            return
        air, time_ns = self._air[pin], self._belt_ns(time_ns + self._delay_ns[pin])
        is_open = bool(air) and air[-1][1] == FAR_FUTURE_NS
        if level and not is_open and self._has_air:
            air.append([time_ns, FAR_FUTURE_NS])
            self._last_pin = pin
        elif is_open and not level:
            air[-1][1], self.air_ns = time_ns, self.air_ns + time_ns - air[-1][0]

    def blowing(self, from_ns: int, until_ns: int) -> set[int]:
        return {pin for pin in self._air if self._blew(pin, from_ns, until_ns)}

    def outlet_of(self, body: Body) -> Outlet | None:
        """Return the first outlet whose air has touched the body's middle: its outline at half size."""
        for outlet in self.outlets:
            along, across = body.outline_mm.T / 2
            across = across + body.across_at(body.reaches_ns(outlet.distance_mm))
            left, right = float(across.min()), float(across.max())
            for index, pin in enumerate(outlet.pins):
                low = outlet.first_nozzle_mm + (index - 0.5) * outlet.pitch_mm
                if right < low or left > low + outlet.pitch_mm:
                    continue
                if (under := along[(across >= low) & (across <= low + outlet.pitch_mm)]).size:
                    enters_ns = body.reaches_ns(outlet.distance_mm - JET_MM / 2 - float(under.max()))
                    leaves_ns = body.reaches_ns(outlet.distance_mm + JET_MM / 2 - float(under.min()))
                    if self._blew(pin, enters_ns, leaves_ns):
                        return outlet
        return None

    def forget_before(self, time_ns: int) -> None:
        for air in self._air.values():
            while air and air[0][1] < time_ns:
                air.popleft()

    def _blew(self, pin: int, from_ns: int, until_ns: int) -> bool:
        return any(start <= until_ns and end >= from_ns for start, end in self._air.get(pin, ()))
