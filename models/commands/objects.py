"""What `train` does with separate objects."""

from pathlib import Path

from edge.commands.output import print_json, progress, say, warn
from edge.inference.model_file import save
from edge.photo_set import Photo, pictures_under
from models import honesty
from models.commands.figures import print_report, print_rivals, report_keys, rival_row
from models.evaluation import examiner
from models.photos import read_photo
from models.report import Report
from models.sets import exam_in, sets_in
from models.suspects import Suspect, suspects_of
from models.training import Options, Training, train
from models.validation import Caution

_LISTED = 5
_GAP = 0.03


def train_objects(
    folder: Path,
    output: Path,
    options: Options,
    compare: bool,
    test: Path | None,
    roc: Path | None,
    report: Path | None,
    as_json: bool,
) -> None:
    photos, exam = sets_in(folder)
    exam = exam_in(test) if test else exam
    cautions = _of_left_out(folder, photos, exam, test is None)
    result = train(photos, options, progress, compare)
    result.cautions.extend(cautions)
    chosen, course, examine, tested = result.chosen, result.course, None, None
    save(chosen.classifier.model, output)
    if roc:
        chosen.held_out.draw_roc(roc)
    known = {name.casefold() for name in course.classes}
    if exam := [photo for photo in exam if all(label.casefold() in known for label in photo.labels)]:
        examine, samples = examiner(exam, course, progress)
        result.cautions.extend(honesty.straddling(photos, exam, course.samples.clues + samples.clues))
        result.cautions.extend(_of_gap(chosen.held_out, tested := examine(chosen)))
    rivals = [
        rival_row(name, seeds, list(map(examine, seeds)) if examine else []) for name, seeds in result.rivals.items()
    ]
    suspects = suspects_of(result)
    if report:
        from models.page.writing import write_page

        write_page(result, output.name, report)
    for caution in result.cautions:
        warn(caution.message)
    if as_json:
        model = chosen.classifier.model
        facts = {"model": str(output), "classifier": chosen.name, "us_per_object": round(chosen.us_per_object, 2)}
        facts |= {"patch_px": model.patch_px, "unknown_share": model.held_out.unknown_share}
        lists = {"mislabelled": suspects, "no_object": list(map(str, course.missed)), "warnings": result.cautions}
        more = {
            "features": chosen.classifier.feature_names,
            "comparison": rivals,
            "test": tested and report_keys(tested),
        }
        print_json({**facts, **report_keys(chosen.held_out), **more, **lists})
        return
    if rivals:
        print_rivals(rivals)
    _print(result, output, tested, suspects)
    say(f"The report is {report}." if report else "To see what it saw and got wrong, add --report report.html.")


def _of_left_out(place: Path, photos: list[Photo], exam: list[Photo], has_both: bool) -> list[Caution]:
    """This also reads the test photos, so that a broken one is found before the long work."""
    for photo in exam:
        read_photo(photo.path)
    known, cautions = {label.casefold() for each in photos for label in each.labels}, []
    if strange := [label for each in exam for label in each.labels if label.casefold() not in known]:
        message = f"The test set has the class '{strange[0]}', which is not trained. Photos with it are not scored."
        cautions.append(Caution("left-out", message))
    used = {each.path for each in (*photos, *exam)}
    if has_both and place.is_dir() and (unused := [path for path in pictures_under(place) if path not in used]):
        cautions.append(
            Caution("left-out", f"{len(unused)} photos have no label, such as {unused[0]}, and were left out.")
        )
    return cautions


def _of_gap(held_out: Report, tested: Report) -> list[Caution]:
    own, other = (each.confusion.balanced_accuracy for each in (held_out, tested))
    message = f"The test photos score {other:.1%}, against {own:.1%} held out. They differ from the rest, or are few."
    return [Caution("test-gap", f"{message} Trust the lower.")] * (abs(own - other) > _GAP)


def _print(result: Training, output: Path, tested: Report | None, suspects: list[Suspect]) -> None:
    chosen, course, model = result.chosen, result.course, result.chosen.classifier.model
    for each in result.candidates if len(result.candidates) > 1 else ():
        what = f"{each.name} on {len(each.classifier.feature_names)} features at {each.classifier.model.patch_px} px"
        say(f"Tried {what}: {each.held_out.confusion.balanced_accuracy:.1%}, {each.us_per_object:.1f} us an object.")
    if result.size_error_mm is not None:
        scale = f"{course.scale.mm_per_px:g} mm a pixel, and {course.scale.offset_mm:+g} mm"
        say(f"Scale: {scale}. That gives the diameters to {result.size_error_mm:.1f} mm on average.")
    if len(used := chosen.classifier.feature_names) < len(course.wanted[model.patch_px]) and len(used) <= 30:
        say(f"Features: {', '.join(used)}.")
    kept = ", ".join(model.keep) or "all classes, since there was no --keep"
    say(f"Wrote {output} ({chosen.name}, {len(used)} features at {model.patch_px} px). Kept: {kept}.")
    if len(model.classes) > 1:
        print_report(chosen.held_out, f"objects, each held out in one of {model.held_out.folds} folds")
    if tested and len(model.classes) > 1:
        say(f"On the {tested.confusion.objects} objects of the test set: {tested.confusion.balanced_accuracy:.1%}.")
    if model.labels != model.classes:
        say(f"What is unlike all of these is ejected as unknown, as were {model.held_out.unknown_share:.1%} of them.")
    for suspect in suspects[:_LISTED]:
        say(f"Perhaps mislabelled: {suspect.photo} at {suspect.box} is '{suspect.label}', and looks '{suspect.looks}'.")
    say(f"Cost: {chosen.us_per_object:.1f} us to outline, measure and classify one object on this machine.")
