"""A recipe: a small TOML file that names features, a reduction, the classifiers to try, and rules."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from edge.errors import SortbinError, suggest
from edge.files import read_bytes
from edge.inference.rules import MAX_RULES
from edge.settings import as_record, as_table
from edge.typed import folded
from edge.vision.features import EVERYDAY, FAMILIES, FAMILY_OF, needs_scale
from edge.vision.patches import MAX_PATCH_PX, MIN_PATCH_PX
from models.built_in import BUILT_IN
from models.projections import KernelPca, Pca
from models.rivalry import Rivalry
from models.rules import RuleText
from models.selection import Selection
from models.surface.recipe import SurfaceRecipe

SETS = {
    "coffee-nine": (
        *("difference_b", "difference_r", "homogeneity_r", "inverse_difference_g"),
        *("contour_amplitude_1", "contour_amplitude_2", "window_r_minus_g", "window_r", "window_ohta_3"),
    )
}


class Recipe(Rivalry, frozen=True):
    mode: Literal["objects"] = "objects"
    features: Annotated[tuple[str, ...], Meta(min_length=1)] = EVERYDAY  # families, sets, or single features
    patch_px: Annotated[int, Meta(ge=MIN_PATCH_PX, le=MAX_PATCH_PX)] = 24
    copies: Annotated[int, Meta(ge=0, le=20)] | None = None  # augmented, of each object: 4, or as the search finds
    search: bool = False  # for a patch size, and families beside `features`
    unknown: Annotated[float, Meta(gt=0, le=0.5)] | None = None  # the share of real product that may be called so
    scaling: Literal["z-score", "logistic"] = "z-score"
    logistic_spread: Annotated[float, Meta(gt=0, le=100)] = 1.0
    selection: Selection | None = None
    projection: Pca | KernelPca | None = None
    rule: Annotated[tuple[RuleText, ...], Meta(max_length=MAX_RULES)] = ()
    grades: tuple[str, ...] | bool = False  # the best first; true takes those kept, and then the rest by name
    views: Annotated[int, Meta(ge=1, le=16)] = 1
    fuse: Literal["mean", "worst"] = "mean"

    def __post_init__(self) -> None:
        _check_names(self.features)

    def feature_names(self, scale_known: bool) -> tuple[str, ...]:
        return feature_names(self.features, scale_known)


def _check_names(features: Sequence[str]) -> None:
    for name in features:
        if name not in (known := [*FAMILIES, *SETS, *FAMILY_OF]):
            raise ValueError(f"there is no feature '{name}'. {suggest(name, known)[:-1]}")


def feature_names(features: Sequence[str], scale_known: bool) -> tuple[str, ...]:
    """Return the names in some families, sets and single features, in their usual order."""
    try:
        _check_names(features)
    except ValueError as error:
        raise SortbinError(f"T{str(error)[1:]}.") from None
    asked = {name for each in features for name in SETS.get(each, (each,))}
    wanted = [name for name, family in FAMILY_OF.items() if name in asked or family in asked]
    if named := [name for name in features if needs_scale(name) and not scale_known]:
        raise SortbinError(f"The feature {named[0]} needs the photos' scale. Give --mm-per-px or --sizes.")
    if names := tuple(name for name in wanted if scale_known or not needs_scale(name)):
        return names
    raise SortbinError("This recipe measures only size, which needs the photos' scale. Give --mm-per-px.")


def load_recipe(name: str) -> Recipe | SurfaceRecipe:
    path = BUILT_IN.get(name, Path(name))
    if not path.is_file():
        raise SortbinError(f"There is no recipe '{name}', built in or as a file. {suggest(name, BUILT_IN)}")
    table = as_table(read_bytes(path, "recipe"), path, "recipe")
    if "mode" not in table and isinstance(table.get("features"), str):
        raise SortbinError(
            f'The recipe {path} is wrong: expected a [list] of features. For a surface, add mode = "surface".'
        )
    if folded(str(table.get("mode", "objects"))) == "objects":
        return as_record(table, path, Recipe, "recipe")
    return as_record(table, path, SurfaceRecipe, "recipe")
