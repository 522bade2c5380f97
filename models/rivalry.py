"""What recipes of both modes have: classifiers to try, and rivals to compare."""

from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta

from edge.errors import SortbinError
from edge.settings import Settings, as_record
from models.learners import Learner

_OF_PHOTOS = (
    "mode",
    "patch_px",
    "strip_px",
    "copies",
    "search",
    "rival",
    "rival_seeds",
)  # a rival is measured from the same


class Rivalry(Settings, frozen=True):
    classifier: Annotated[tuple[Learner, ...], Meta(min_length=1)]  # cheapest first
    rival: Annotated[tuple[dict[str, Any], ...], Meta(max_length=32)] = ()
    rival_seeds: Annotated[int, Meta(ge=1, le=100)] = 1

    def rivals(self, wanted: bool) -> dict[str, Self]:
        """Return each [[rival]]: this recipe with some keys replaced, or removed by false. Unwanted, check them."""
        if wanted and not self.rival:
            raise SortbinError("This recipe has no [[rival]] to compare. 'sortbin recipes' lists others.")
        found = {}
        for number, rival in enumerate(self.rival, 1):
            changes = {key: value for key, value in rival.items() if key != "name"}
            name = str(rival.get("name", number))
            if name in found:
                raise SortbinError(f"Two rivals are named '{name}'. Rename one.")
            if fixed := [key for key in _OF_PHOTOS if key in changes]:
                raise SortbinError(f"The rival '{name}' cannot change {fixed[0]}. Make it a recipe of its own.")
            table = msgspec.to_builtins(self) | {"rival": ()} | changes
            found[name] = as_record(
                {k: v for k, v in table.items() if v is not False}, f"'{name}'", type(self), "rival"
            )
        return found if wanted else {}
