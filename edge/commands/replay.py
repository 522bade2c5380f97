from collections import Counter
from dataclasses import asdict
from pathlib import Path

import click

from edge.commands import options


@click.command()
@click.argument("clip", type=options.PATH)
@click.option("--model", type=options.PATH, required=True, metavar="FILE")
@click.option("--rig", type=options.PATH, required=True, metavar="FILE")
@click.option("--fps", type=options.Between(0.01, 10_000), help="Frames a second. A folder needs it.")
@options.video
@options.as_json
def replay(clip: Path, model: Path, rig: Path, fps: float | None, video: Path | None, as_json: bool) -> None:
    """Sort a video or a folder of frames, and list what would fire."""
    from edge import replay as player
    from edge.cameras.clip import Clip
    from edge.commands.output import print_json, print_table, progress, say, warn
    from edge.commands.summaries import warn_of
    from edge.errors import SortbinError
    from edge.inference.model_file import load
    from edge.rig import load_rig
    from edge.video import recording

    geometry, camera, classifier = load_rig(rig), Clip(clip, fps), load(model)
    if video and video.exists() and video.samefile(clip):
        raise SortbinError(f"--video would overwrite the clip {clip}. Give another name.")
    with recording(video, min(camera.fps, 30)) as film:
        result = player.replay(camera, classifier, geometry, film, progress(camera, "Sorting", camera.length))
    warn_of(result.troubles)
    if result.saw_nothing:
        warn("No board was found. Check that the light is as in the training photos, and blind_px.")
    air_s = sum(pulse.off_s - pulse.on_s for pulse in result.pulses)
    if as_json:
        listed = {"frames": result.frames, "objects": result.objects, "pulses": result.pulses}
        print_json({**listed, "air_s": round(air_s, 6), **asdict(result.troubles)})
        return
    say(f"{result.frames} frames, {len(result.objects)} objects, {len(result.pulses)} pulses, {air_s:.3f} s of air.")
    counts = Counter((judged.label, judged.outlet or "(passes)") for judged in result.objects)
    print_table(["class", "outlet", "objects"], ([*key, count] for key, count in sorted(counts.items())))
