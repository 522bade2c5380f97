"""The first stage of every model: which features it measures."""

from edge.inference.stage import Run, Stage
from edge.vision.features import FAMILY_OF, Measurer


class Features(Stage, frozen=True, tag="features"):
    names: tuple[str, ...]

    def build(self, inputs: int) -> tuple[Run, int]:
        if unknown := [name for name in self.names if name not in FAMILY_OF]:
            raise ValueError(f"it needs the feature '{unknown[0]}', which this version of sortbin lacks")
        if not 0 < len(self.names) == len(set(self.names)):
            raise ValueError("it must name some features, each once")
        return Measurer(self.names), len(self.names)
