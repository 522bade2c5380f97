"""Which pins a real machine may use, and how the virtual one is wired."""

from msgspec import structs

from edge.errors import SortbinError
from edge.phrases import _
from edge.rig import Rig


def safely_wired(rig: Rig) -> Rig:
    """Return the rig, but refuse what is fine on paper, and not safe on a machine."""
    control = rig.control
    if control.feeder_pin is None:
        raise SortbinError(
            _(
                "The rig file has no feeder_pin under [control], so a fault could not stop the product. Add one, "
                'or write feeder_pin = "none" to run without.'
            )
        )
    for pin in [*rig.limits, *control.pins]:
        if pin in (14, 15):
            raise SortbinError(_("The rig file uses pin {}, which the serial console needs. Choose another.", pin))
        if pin in (0, 1):
            raise SortbinError(_("The rig file uses pin {}, which the board reads at power-up. Choose another.", pin))
        if pin < 9 and (pin in rig.limits or pin == control.feeder):
            raise SortbinError(
                _(
                    "The rig file has a valve or the feeder on pin {}, which is high at power-up and would switch it "
                    "on. Use 9 to 13 or 16 to 27.",
                    pin,
                )
            )
    return rig


def with_feeder(rig: Rig) -> Rig:
    """Return a rig as the virtual machine is wired: it always has a feeder, on a spare pin if none is named."""
    if rig.control.feeder is not None:
        return rig
    spare = {*range(2, 14), *range(16, 28)} - {*rig.limits, *rig.control.pins}
    if not spare:
        raise SortbinError(_("The rig file leaves no pin for the virtual rig's feeder. Free one."))
    return structs.replace(rig, control=structs.replace(rig.control, feeder_pin=max(spare)))
