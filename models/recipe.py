"""A recipe: a small TOML file that names features and the classifiers to try."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta

from edge.errors import SortbinError, suggest
from edge.files import Settings, read_toml
from edge.vision.features import FAMILIES, FAMILY_OF
from edge.vision.patches import MAX_PATCH_PX, MIN_PATCH_PX
from models.learners import Learner

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("recipes").glob("*.toml"))}


class Recipe(Settings, frozen=True):
    classifier: Annotated[tuple[Learner, ...], Meta(min_length=1)]  # cheapest first
    features: Annotated[tuple[str, ...], Meta(min_length=1)] = tuple(FAMILIES)  # families, or single features
    patch_px: Annotated[int, Meta(ge=MIN_PATCH_PX, le=MAX_PATCH_PX)] = 24
    views: Annotated[int, Meta(ge=1, le=16)] = 1
    copies: Annotated[int, Meta(ge=0, le=20)] = 4  # augmented, of each photo

    def __post_init__(self) -> None:
        for name in self.features:
            if name not in FAMILIES and name not in FAMILY_OF:
                raise ValueError(f"there is no feature '{name}'. {suggest(name, [*FAMILIES, *FAMILY_OF])[:-1]}")

    def feature_names(self, scale_known: bool) -> tuple[str, ...]:
        wanted = [name for name, family in FAMILY_OF.items() if name in self.features or family in self.features]
        if names := tuple(name for name in wanted if scale_known or FAMILY_OF[name] != "size"):
            return names
        raise SortbinError("This recipe measures only size, which needs the photos' scale. Give --mm-per-px.")


def load_recipe(name: str) -> Recipe:
    path = BUILT_IN.get(name, Path(name))
    if not path.is_file():
        raise SortbinError(f"There is no recipe '{name}', built in or as a file. {suggest(name, BUILT_IN)}")
    return read_toml(path, Recipe, "recipe")
