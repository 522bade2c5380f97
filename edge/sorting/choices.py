"""What a person has chosen for a product, over what its model and the rig file say."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from edge.inference.model import UNKNOWN, Trained
from edge.rig import Outlet
from edge.sorting.routing import PASS, routes

MAX_SENSITIVITY = 5


class Choices(Struct, frozen=True):
    send: dict[str, str | None] = {}  # class to outlet; null passes
    sensitivity: dict[str, Annotated[float, Meta(ge=-MAX_SENSITIVITY, le=MAX_SENSITIVITY)]] = {}
    usual_rejects: Annotated[float, Meta(ge=0, le=1)] | None = None  # a share; by default, that of earlier lots

    @classmethod
    def passing(cls, keep: Sequence[str], classes: Sequence[str], outlets: Sequence[Outlet]) -> "Choices":
        """Return the choices under which just these classes pass, whatever the outlets name."""
        wrong = (
            name
            for name, n in zip(classes, routes(classes, keep, outlets), strict=True)
            if (n == PASS) != (name in keep)
        )
        return cls({name: None if name in keep else outlets[0].name for name in wrong})

    def route(self, classes: Sequence[str], keep: Sequence[str], outlets: Sequence[Outlet]) -> np.ndarray:
        """A class that was sent to an outlet which is gone goes to the first: it was not meant to pass."""
        places: dict[str | None, int] = {None: PASS}
        places.update((each.name, index) for index, each in enumerate(outlets))
        route = routes(classes, keep, outlets)
        for label, name in enumerate(classes):
            route[label] = places.get(self.send[name], 0) if name in self.send else route[label]
        return route

    def weights(self, classes: Sequence[str]) -> np.ndarray:
        """Return what each class's score is multiplied by: a step of sensitivity is a factor of two."""
        return np.exp2([self.sensitivity.get(name, 0) for name in classes]).astype(np.float32)

    def expected_trade(self, model: Trained, outlets: Sequence[Outlet]) -> tuple[float, float | None]:
        """Return the shares of good objects lost and of rejects missed, among the model's held-out objects.

        The second is None if it has seen no reject.
        """
        passes, held_out = self.route(model.classes, model.keep, outlets) == PASS, model.held_out
        good, passed = passes[held_out.labels], passes[(held_out.scores * self.weights(model.classes)).argmax(axis=1)]
        missed = None if good.all() and not passes.all() else float((~good & passed).sum() / max((~good).sum(), 1))
        lost = float((good & ~passed).sum() / max(good.sum(), 1))
        return lost + (1 - lost) * held_out.unknown_share * (self.send.get(UNKNOWN, "") is not None), missed
