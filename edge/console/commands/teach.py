"""Handfuls: grading one, and learning from some."""

import numpy as np
from msgspec.structs import replace

from edge.console.desk import Desk, Lessons
from edge.console.pouring import pour
from edge.console.seat import Seat
from edge.console.talk import Facts, Talk, agrees, ask
from edge.errors import SortbinError
from edge.inference.classifier import Classifier
from edge.inference.confusion import Confusion
from edge.inference.model_file import pack
from edge.phrases import _
from edge.records.index import Entry, Index
from edge.records.store import digest_of
from edge.sorting.choices import Choices
from edge.teaching.lessons import MIN_OBJECTS, learn
from edge.teaching.names import class_called
from edge.typed import Words
from edge.vision.patches import join_patches

_ENOUGH = 30  # objects of a class
_POOR = 0.9


def check(seat: Seat, words: Words) -> Talk[None]:
    desk, classifier = seat.desk, seat.desk.classifier
    model = classifier.model
    name = words.choice(model.labels) if words else None
    words.end()
    instruction = _("Run the belt and pour the handful, a few at a time. No valve will fire.")
    patches = yield from pour(desk, instruction, model, is_new=False)
    scores = classifier.classify(classifier.measure(patches.widened(desk.rig.belt.size_offset_mm)))
    called = (scores * desk.now.index.choices.weights(model.labels)).argmax(axis=1)
    counts = dict(zip(model.labels, np.bincount(called, minlength=len(model.labels)).tolist(), strict=True))
    yield Facts({"objects": len(scores), "counts": counts})
    yield _("{} objects: {}.", len(scores), ", ".join(f"{each} {count}" for each, count in counts.items() if count))
    if name:
        yield _("{:.0%} were called {}.", counts[name] / len(scores), name)
        if counts[name] < 0.8 * len(scores):
            yield _("That is poor. Type calibrate light, or if the crop has changed, teach.")


def teach(seat: Seat, words: Words) -> Talk[None]:
    desk = seat.desk
    action = words.maybe("forget") or (words.maybe("new") if len(words.left) == 1 else None)
    if action and words:
        if not desk.lessons:
            raise SortbinError(_("Nothing has been learned yet. Type teach."))
        del desk.lessons.handfuls[words.choice(desk.lessons.handfuls)]
        yield _("Forgotten.")
        yield from _learn(desk, desk.lessons)
        return
    if action:
        desk.lessons = Lessons(None) if action == "new" else None
        yield _("A new product. Type teach and the name of its first class.") if desk.lessons else _("Forgotten.")
        return
    lessons = desk.lessons or Lessons(desk.classifier if desk.now.model else None)
    base = lessons.old_model
    known = list(dict.fromkeys([*(base.classes if base else ()), *lessons.handfuls]))
    if not words:
        yield _(
            "Type teach and a class, then pour about {} of that class alone. Known: {}.",
            _ENOUGH,
            ", ".join(known) or "-",
        )
        yield _("For another product, type teach new first.")
        return
    name = class_called(words.rest(), known)
    if base and name not in known:
        yield _("{} is a new class, beside {}.", name, ", ".join(known))
    instruction = _("Run the belt, clean, and pour about {} of {} alone, a few at a time.", _ENOUGH, name)
    patches = yield from pour(desk, instruction, base, is_new=True)
    patches = join_patches([lessons.handfuls[name], patches]) if name in lessons.handfuls else patches
    desk.lessons, lessons.handfuls[name] = lessons, patches
    yield _("{}: {} objects.", name, len(patches.box))
    yield from _learn(desk, lessons)


def _learn(desk: Desk, lessons: Lessons) -> Talk[None]:
    base, lessons.learned = lessons.old_model, None
    yield Facts({"handfuls": {each: len(handful.box) for each, handful in lessons.handfuls.items()}})
    if few := [each for each, handful in lessons.handfuls.items() if len(handful.box) < MIN_OBJECTS]:
        yield _(
            "A class needs at least {}. Type teach {} and pour more, or teach forget {}.", MIN_OBJECTS, few[0], few[0]
        )
    elif not lessons.handfuls or len({*lessons.handfuls, *(base.learned if base else ())}) < 2:
        yield _("Now type teach and the next class.")
    else:
        lessons.learned = learn(lessons.handfuls, base, desk.rig.belt.mm_per_px)
        yield from _report(lessons.learned, lessons)


def _report(learned: Classifier, lessons: Lessons) -> Talk[None]:
    held_out = Confusion(learned.model.classes, learned.model.held_out.confusion)
    yield Facts({"balanced_accuracy": held_out.balanced_accuracy, "confusion": held_out.table})
    yield _("Cross-validated accuracy: {:.1%}.", held_out.balanced_accuracy)
    for name, recall in held_out.recalls.items():
        yield _(
            "  {}: {:.0%}{}", name, recall, "" if name in lessons.handfuls else _(", from the old model's examples")
        )
    if held_out.balanced_accuracy < _POOR:
        yield _("That is poor: {1} is often called {2}. Pour more of both, picked with care.", *held_out.mistakes[0])
    if len(lessons.handfuls) < len(learned.model.learned):
        yield _("If the other classes look different too, teach them as well.")
    yield _("Type teach and a class to go on, accept and a name to sort by it, or teach forget.")


def _take_classes(words: Words, classes: tuple[str, ...]) -> tuple[str, ...]:
    words.left = [part for word in words.left for part in word.split(",") if part]
    names = [words.choice(classes)]
    while words:
        words.maybe("and")
        names.append(words.choice(classes))
    return tuple(dict.fromkeys(names))


def _is_another_variety(lessons: Lessons) -> bool:
    """Say whether the old model gets most of some handful wrong."""
    old = lessons.base
    return old is not None and any(
        np.mean(old.classify(old.measure(patches)).argmax(axis=1) == old.model.classes.index(name)) < 0.5
        for name, patches in lessons.handfuls.items()
        if name in old.model.classes
    )


def accept(seat: Seat, words: Words) -> Talk[None]:
    desk, lessons = seat.desk, seat.desk.lessons
    if not lessons or not lessons.learned:
        raise SortbinError(_("Nothing has been learned yet. Type teach."))
    name, model = words.name() if words else f"taught-{desk.now.time_now()[:10]}", lessons.learned.model
    if (untaught := [each for each in model.learned if each not in lessons.handfuls]) and _is_another_variety(lessons):
        yield _("This crop is unlike the old one, so the accuracy above says nothing of {}.", ", ".join(untaught))
        if not (yield from agrees(_("Do those look just as they did before?"))):
            raise SortbinError(_("Then teach them too, or they will pass as good."))
    base, choices = lessons.old_model, desk.now.index.choices
    if base and {*base.classes} == {*model.classes}:
        keep, choices = base.keep, replace(choices, sensitivity={})  # which were tuned to the other model
    else:
        question = _("Which classes pass to the good bin? Type some of: {}.", ", ".join(model.classes))
        keep = yield from ask(question, lambda words: _take_classes(words, model.classes))
        choices = Choices.passing(keep, model.classes, desk.rig.outlet)
    entry = Entry(name, digest_of(content := pack(replace(model, keep=keep))), taught=True)

    def use(index: Index) -> Index:
        return replace(index.with_model(entry), choices=choices)

    yield desk.change(_("Sorting by the taught model {}.", name), use, content)
    yield Facts({"model": name})
    desk.lessons = None
