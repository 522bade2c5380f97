"""A recipe's rules and grades, and turning their names into a model's numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from edge.errors import SortbinError, is_plain, suggest
from edge.inference.confusion import NOT_FOUND
from edge.inference.model import UNKNOWN
from edge.inference.rules import Rule, Rules
from edge.inference.stage import MAX_CLASSES
from edge.photo_set import class_name
from edge.settings import Settings
from edge.sorting.routing import known_classes
from edge.vision.features import FAMILY_OF, needs_scale

WORST, MIDDLE = "(worst)", "(middle)"

_LIMIT = re.compile(r"\s*(\w+)\s*([<>])\s*(-?(?:\d+\.?\d*|\.\d+))\s*")


class RuleText(Settings, frozen=True):
    when: str  # such as "diameter_mm < 60 and red_share > 0.5"
    label: Annotated[str, Meta(min_length=1, max_length=40)]
    of: tuple[str, ...] | None = None  # the classes that it may replace

    def __post_init__(self) -> None:
        if not is_plain(self.label) or self.label.casefold() in (UNKNOWN, NOT_FOUND):
            raise ValueError(f"a rule cannot give the label {self.label!r}")
        if self.label not in (WORST, MIDDLE) and f"({self.label.casefold().strip('()')})" in (WORST, MIDDLE):
            raise ValueError(f"write {WORST} or {MIDDLE} in small letters and brackets, not {self.label!r}")
        for name, sign, value in self.limits:
            if sign == "<" and any((other, way) == (name, ">") and low >= value for other, way, low in self.limits):
                raise ValueError(f"nothing can fit {self.when!r}")
            if name not in FAMILY_OF:
                raise ValueError(f"there is no feature '{name}'. {suggest(name, FAMILY_OF)[:-1]}")
            if "share" in name and not 0 <= value <= 1:
                raise ValueError(f"{name} runs from 0 to 1, so write {value / 100:g} for {value:g}%")

    @property
    def limits(self) -> list[tuple[str, str, float]]:
        matches = [_LIMIT.fullmatch(part) for part in re.split(r"(?i)\band\b", self.when)]
        if not all(matches):
            raise ValueError(f"write a rule like 'diameter_mm < 60.5 and red_share > 0.3', not {self.when!r}")
        return [(match[1], match[2], float(match[3])) for match in matches if match]


@dataclass(frozen=True)
class Grading:
    """`classes` are the folders' and then any that only rules give. `grades` is some of them, the best first."""

    classes: tuple[str, ...]
    grades: tuple[str, ...]
    sound: tuple[str, ...]  # those with nothing wrong, the best first
    rules: tuple[tuple[RuleText, str], ...]
    skipped: tuple[RuleText, ...]  # for want of a scale
    learned: int

    @classmethod
    def of(
        cls,
        learned: tuple[str, ...],
        keep: Sequence[str],
        rules: Sequence[RuleText],
        grades: Sequence[str] | bool,
        has_scale: bool,
    ) -> "Grading":
        spellings = {name.casefold(): name for name in learned}
        for rule in rules:
            if rule.label not in (WORST, MIDDLE):
                spellings.setdefault(class_name(rule.label).casefold(), class_name(rule.label))
        classes = (*learned, *(name for name in spellings.values() if name not in learned))
        if len(classes) > MAX_CLASSES:
            raise SortbinError(
                f"With the rules' own there would be {len(classes)} classes, and the limit is {MAX_CLASSES}."
            )
        kept = [name for name in known_classes(keep, classes, "--keep names") if name in learned]
        if isinstance(grades, bool):
            order = tuple(dict.fromkeys([*kept, *learned])) if grades else ()
        else:
            order = known_classes(grades, classes, "the recipe's grades name")
            if ungraded := [name for name in learned if order and name not in order]:
                raise SortbinError(f"The recipe's grades leave out {', '.join(ungraded)}. List every class.")
        if not order and any(rule.label in (WORST, MIDDLE) for rule in rules):
            raise SortbinError(f"A rule of the recipe gives {WORST} or {MIDDLE}, which needs grades. Add them.")
        named = spellings | ({WORST: order[-1], MIDDLE: order[len(order) // 2]} if order else {})
        wanted = [rule for rule in rules if rule.label != MIDDLE or len(order) > 2]
        skipped = tuple(rule for rule in wanted if not has_scale and any(needs_scale(n) for n, *_ in rule.limits))
        if own := [rule for rule in skipped if rule.label not in (WORST, MIDDLE)]:
            raise SortbinError(f"The rule '{own[0].when}' needs the photos' scale. Give --mm-per-px or --sizes.")
        labelled = tuple((rule, named[class_name(rule.label).casefold()]) for rule in wanted if rule not in skipped)
        sound = [name for name in order if name in kept] or kept or [name for name in order if name in learned][:1]
        lowest_first = sorted(labelled, key=lambda pair: -order.index(pair[1]) if pair[1] in order else 1)
        return cls(classes, order, tuple(sound or learned), tuple(lowest_first), skipped, len(learned))

    @property
    def features(self) -> list[str]:
        return [name for rule, _label in self.rules for name, *_ in rule.limits]

    def stage(self, features: Sequence[str]) -> Rules:
        """The lower of two grades stands. Unless it is told to, a class of a rule's own never replaces a reject."""
        rules = []
        for rule, label in self.rules:
            lower = self.grades[self.grades.index(label) + 1 :] if label in self.grades else ()
            is_own = label in self.classes[self.learned :] and label not in self.grades
            usual = self.sound if is_own else self.classes
            allowed = usual if rule.of is None else known_classes(rule.of, self.classes, "a rule names")
            limits = sorted(
                rule.limits, key=lambda limit: limit[2] * (1 if limit[1] == ">" else -1)
            )  # the tightest last
            below, above = ({features.index(n): value for n, sign, value in limits if sign == way} for way in "<>")
            overrules = tuple(self.classes.index(name) for name in allowed if name not in lower)
            rules.append(Rule(self.classes.index(label), overrules, below, above))
        return Rules(tuple(rules), len(self.classes))
