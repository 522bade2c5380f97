from pathlib import Path

import click

from edge.commands import options


@click.command()
@click.argument("file", type=options.PATH)
@options.as_json
def inspect(file: Path, as_json: bool) -> None:
    """Check a model, and say what it holds."""
    from edge.commands.output import print_json, say
    from edge.commands.summaries import print_scores, score_keys, surface_in_words
    from edge.inference.confusion import Confusion
    from edge.inference.model_file import load
    from edge.inference.surface_model import SurfaceModel

    classifier = load(file)
    model, features = classifier.model, classifier.feature_names
    held_out = Confusion(model.classes, model.held_out.confusion)
    stages = [str(stage.__struct_config__.tag) for stage in model.stages]
    if as_json:
        bulky = ("stages", "held_out", "examples", "trained_on")
        facts = {key: getattr(model, key) for key in ("mode", *model.__struct_fields__) if key not in bulky}
        print_json({**facts, "stages": stages, "features": features, "held_out": score_keys(held_out)})
        return
    if isinstance(model, SurfaceModel):
        say(f"{file}: recipe {model.recipe}, for a surface. This machine reproduces its example strips.")
        say(surface_in_words(model))
        say(f"Stages: {' > '.join(stages)}, with {len(features)} features.")
        print_scores(held_out, "held-out strips")
        return
    size, unit = model.usual_size, "mm" if model.mm_per_px else "px"
    length, width = (pixels * (model.mm_per_px or 1) for pixels in (size.length_px, size.width_px))
    say(f"{file}: recipe {model.recipe}. This machine reproduces its {len(model.examples.labels)} example patches.")
    say(f"Classes: {', '.join(model.classes)}. Kept: {', '.join(model.keep) or 'all'}.")
    say(f"Stages: {' > '.join(stages)}, with {len(features)} features from a patch of {model.patch_px} px.")
    touching = "split" if size.product().rounded else "never cut, since the product is lobed"
    say(f"Usual size: {length:.1f} by {width:.1f} {unit}. What touches is {touching}.")
    if model.labels != model.classes:
        say(f"What is unlike all of these is unknown, as were {model.held_out.unknown_share:.1%} of held-out objects.")
    if len(model.classes) > 1:
        print_scores(held_out, "held-out objects")
