"""Filling in the report."""

from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from edge.commands.output import percent
from edge.errors import printable
from edge.files import write_bytes
from edge.vision.features import FAMILY_OF
from models import honesty
from models.page import curves
from models.page.pictures import close_up, overview
from models.photos import read_photo
from models.sightings import sightings_in
from models.suspects import suspect_at, worst_mistakes
from models.training import Training

_SHOWN, _OF_EACH_CLASS, _TRAYS = 24, 6, 4
_WORTH_MORE = 0.005  # gained by the last doubling


def write_page(result: Training, title: str, path: Path) -> None:
    course, chosen, model = result.course, result.chosen, result.chosen.classifier.model

    def close_ups(specimens: list[int]) -> list[str]:
        return [close_up(sighting) for _, sighting in course.sightings(specimens)]

    def whole(index: int) -> str:
        pixels = read_photo(course.photos[index].path).pixels
        return overview(pixels, sightings_in(course.photos[index], pixels))

    owners, seen = np.array([each.photo for each in course.samples.specimens]), {}
    for label, name in enumerate(course.classes):
        own = course.found[course.labels[course.found] == label]
        seen[name] = close_ups(np.unique(own[np.linspace(0, len(own) - 1, _OF_EACH_CLASS).astype(int)]).tolist())
    trays, missed = np.flatnonzero(np.bincount(owners) > 1), np.unique(np.delete(owners, course.found))
    mistakes, trades, curve = (
        worst_mistakes(chosen.held_out)[:_SHOWN],
        curves.trades(model),
        curves.learning_curve(result),
    )
    pages = Environment(loader=PackageLoader("models.page", "."), autoescape=True, undefined=StrictUndefined)
    pages.filters["percent"] = percent
    page = pages.get_template("report.html").render(
        title=printable(title),
        result=result,
        model=model,
        confusion=chosen.held_out.confusion,
        interval=honesty.interval(chosen.held_out, course.groups),
        families=dict.fromkeys(FAMILY_OF[name] for name in chosen.classifier.feature_names),
        seen=seen,
        trays=[whole(index) for index in trays[:: len(trays) // _TRAYS + 1].tolist()],
        mistakes=list(zip(close_ups(mistakes), (suspect_at(result, index) for index in mistakes), strict=True)),
        missed=[(whole(index), course.photos[index].path) for index in missed[: _SHOWN // 3].tolist()],
        trades=trades,
        trade_plot=trades and curves.trade_plot(trades),
        gain=curve and curve[-1][1] - curve[-2][1],
        worth_more=_WORTH_MORE,
        learning_plot=curve and curves.learning_plot(curve),
    )
    write_bytes(path, page.encode(errors="replace"))
