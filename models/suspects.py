"""The photos that are likeliest to be in the wrong class."""

from dataclasses import dataclass

import numpy as np

from models.report import Report
from models.training import Training

_SURE, _MOST = 0.8, 100


@dataclass(frozen=True)
class Suspect:
    photo: str
    box: list[int]
    label: str
    looks: str
    confidence: float


def worst_mistakes(held_out: Report) -> list[int]:
    """Return the objects that were found and called wrongly, the surest first."""
    wrong = np.flatnonzero((held_out.predicted != held_out.true) & (held_out.predicted >= 0))
    return wrong[np.argsort(-held_out.scores[wrong].max(axis=1), kind="stable")].tolist()


def suspect_at(result: Training, index: int) -> Suspect:
    held_out, specimen = result.chosen.held_out, result.course.samples.specimens[index]
    looks, confidence = held_out.classes[held_out.predicted[index]], round(float(held_out.scores[index].max()), 4)
    return Suspect(str(result.course.photos[specimen.photo].path), specimen.box, specimen.label, looks, confidence)


def suspects_of(result: Training) -> list[Suspect]:
    """They are those that a model which never saw them is sure are something else."""
    mistakes = (suspect_at(result, index) for index in worst_mistakes(result.chosen.held_out)[:_MOST])
    return [each for each in mistakes if each.confidence >= _SURE]
