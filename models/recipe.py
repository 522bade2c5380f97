"""A recipe: a small TOML file that names features, a reduction, the classifiers to try, and rules."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from edge.errors import SortbinError, suggest
from edge.files import Settings, as_record, read_toml
from edge.vision.features import EVERYDAY, FAMILIES, FAMILY_OF, needs_scale
from edge.vision.patches import MAX_PATCH_PX, MIN_PATCH_PX
from models.built_in import BUILT_IN
from models.learners import Learner
from models.projections import KernelPca, Pca
from models.rules import RuleText
from models.selection import Selection

SETS = {
    "coffee-nine": (
        *("difference_b", "difference_r", "homogeneity_r", "inverse_difference_g"),
        *("contour_amplitude_1", "contour_amplitude_2", "window_r_minus_g", "window_r", "window_ohta_3"),
    )
}

_OF_PHOTOS = ("patch_px", "copies", "rival", "rival_seeds")  # a rival is measured from the same patches


class Recipe(Settings, frozen=True):
    classifier: Annotated[tuple[Learner, ...], Meta(min_length=1)]  # cheapest first
    features: Annotated[tuple[str, ...], Meta(min_length=1)] = EVERYDAY  # families, sets, or single features
    patch_px: Annotated[int, Meta(ge=MIN_PATCH_PX, le=MAX_PATCH_PX)] = 24
    copies: Annotated[int, Meta(ge=0, le=20)] = 4  # augmented, of each photo
    scaling: Literal["z-score", "logistic"] = "z-score"
    logistic_spread: Annotated[float, Meta(gt=0, le=100)] = 1.0
    selection: Selection | None = None
    projection: Pca | KernelPca | None = None
    rule: Annotated[tuple[RuleText, ...], Meta(max_length=32)] = ()
    grades: tuple[str, ...] | bool = False  # the best first; true takes those kept, and then the rest by name
    views: Annotated[int, Meta(ge=1, le=16)] = 1
    fuse: Literal["mean", "worst"] = "mean"
    rival: Annotated[tuple[dict[str, Any], ...], Meta(max_length=32)] = ()
    rival_seeds: Annotated[int, Meta(ge=1, le=100)] = 1

    def __post_init__(self) -> None:
        for name in self.features:
            if name not in (known := [*FAMILIES, *SETS, *FAMILY_OF]):
                raise ValueError(f"there is no feature '{name}'. {suggest(name, known)[:-1]}")

    def feature_names(self, scale_known: bool) -> tuple[str, ...]:
        asked = {name for each in self.features for name in SETS.get(each, (each,))}
        wanted = [name for name, family in FAMILY_OF.items() if name in asked or family in asked]
        if named := [name for name in self.features if needs_scale(name) and not scale_known]:
            raise SortbinError(f"The feature {named[0]} needs the photos' scale. Give --mm-per-px or --sizes.")
        if names := tuple(name for name in wanted if scale_known or not needs_scale(name)):
            return names
        raise SortbinError("This recipe measures only size, which needs the photos' scale. Give --mm-per-px.")

    def rivals(self) -> dict[str, "Recipe"]:
        """Return each [[rival]]: this recipe with some keys replaced, or removed by false."""
        found = {}
        for number, rival in enumerate(self.rival, 1):
            changes = {key: value for key, value in rival.items() if key != "name"}
            name = str(rival.get("name", number))
            if name in found:
                raise SortbinError(f"Two rivals are named '{name}'. Rename one.")
            if fixed := [key for key in _OF_PHOTOS if key in changes]:
                raise SortbinError(f"The rival '{name}' cannot change {fixed[0]}. Make it a recipe of its own.")
            table = msgspec.to_builtins(self) | {"rival": ()} | changes
            found[name] = as_record({k: v for k, v in table.items() if v is not False}, f"'{name}'", Recipe, "rival")
        return found


def load_recipe(name: str) -> Recipe:
    path = BUILT_IN.get(name, Path(name))
    if not path.is_file():
        raise SortbinError(f"There is no recipe '{name}', built in or as a file. {suggest(name, BUILT_IN)}")
    return read_toml(path, Recipe, "recipe")
