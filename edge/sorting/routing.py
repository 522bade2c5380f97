"""Which class goes to which outlet."""

from collections.abc import Iterable, Sequence

import numpy as np

from edge.errors import SortbinError, suggest
from edge.inference.model import UNKNOWN
from edge.photo_set import class_name
from edge.phrases import _
from edge.rig import Outlet

PASS = -1


def known_classes(names: Iterable[str], classes: Sequence[str], source: str) -> tuple[str, ...]:
    """Return names that a user typed as `classes` spells them."""
    spellings = {name.casefold(): name for name in classes}
    known = []
    for name in map(class_name, names):
        if name.casefold() not in spellings:
            raise SortbinError(_("The model has no class '{}', which {}. {}", name, source, suggest(name, classes)))
        known.append(name if name in classes else spellings[name.casefold()])
    return tuple(dict.fromkeys(known))


def routes(classes: Sequence[str], keep: Sequence[str], outlets: Sequence[Outlet]) -> np.ndarray:
    """Return each class's outlet index, or PASS.

    An outlet with `classes` takes just those. Otherwise the first takes whatever the model does not keep.
    It takes `unknown` too, unless an outlet names that.
    """
    by_model = bool(keep) and outlets[0].classes is None
    route = {name: 0 if name == UNKNOWN or (by_model and name not in keep) else PASS for name in classes}
    for index, outlet in enumerate(outlets):
        named = known_classes(outlet.classes or (), [*classes, UNKNOWN], _("the outlet '{}' names", outlet.name))
        route.update(dict.fromkeys(named, index))
    return np.array([route[name] for name in classes], np.int32)
