"""A recipe for a continuous surface."""

from typing import Annotated, Literal

from msgspec import Meta

from edge.surface.strips import MAX_STRIP_PX, MIN_STRIP_PX
from models.learners.mlp import MlpLearner
from models.rivalry import Rivalry


class SurfaceRecipe(Rivalry, frozen=True, kw_only=True):
    mode: Literal["surface"]
    features: Literal["tiles", "grey-tiles", "dark-area", "areas", "set-a", "set-b"] = "tiles"
    strip_px: Annotated[int, Meta(ge=MIN_STRIP_PX, le=MAX_STRIP_PX)] = 128
    copies: Annotated[int, Meta(ge=0, le=20)] = 4  # augmented, of each strip; for tiles
    false_alarms: Annotated[float, Meta(gt=0, lt=1)] | None = None  # of clear strips; by default, as many as misses

    def __post_init__(self) -> None:
        if self.by_tiles and any(not isinstance(each, MlpLearner) or len(each.hidden) != 1 for each in self.classifier):
            raise ValueError('tiles need a classifier of type = "mlp", with one hidden layer')

    @property
    def by_tiles(self) -> bool:
        return self.features.endswith("tiles")
