"""The name of a class that a person teaches."""

from collections.abc import Sequence

from edge.errors import SortbinError
from edge.inference.confusion import NOT_FOUND
from edge.inference.model import UNKNOWN
from edge.inference.stage import MAX_CLASSES
from edge.names import safe_name
from edge.phrases import _
from edge.typed import folded


def class_called(typed: str, known: Sequence[str], is_folder: bool = False) -> str:
    """Return the known class that was meant, or a new name. A model's own may be one that no folder can have."""
    typed = " ".join(typed.split())
    if name := next((each for each in sorted(known, key=typed.__ne__) if folded(each) == folded(typed)), None):
        return safe_name(name) if is_folder else name
    if folded(name := safe_name(typed)) in (UNKNOWN, NOT_FOUND):
        raise SortbinError(_("The class name '{}' is reserved. Choose another.", name))
    if len(known) >= MAX_CLASSES:
        raise SortbinError(_("A model can have {} classes at most.", MAX_CLASSES))
    return name
