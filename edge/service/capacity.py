"""How much this board can sort, from timing the loop on simulated frames."""

import math
from dataclasses import dataclass
from typing import cast

import numpy as np
from msgspec.structs import replace

from edge.inference.classifier import Classifier
from edge.inference.forest import Forest
from edge.inference.gaussians import Gaussians
from edge.inference.model_file import load
from edge.inference.projection import Likeness
from edge.inference.scaling import ZScore
from edge.inference.surface_model import Inspector
from edge.inference.svm import RbfSvm
from edge.phrases import _
from edge.rig import REFERENCE, Rig, SideCamera
from edge.service.surface_capacity import SurfaceCapacity, measure_surface, warm_surface_kernels
from edge.sorting.rehearsal import rehearse
from edge.virtual import DRAWN_MODEL, render
from edge.virtual.scene import Feed, Optics, Scene
from edge.virtual.stopwatch import Stopwatch
from edge.vision.features import FAMILY_OF, Measurer

_CORE_SHARE = 0.5  # the rest is for the camera, and for busy moments
_COVER = 0.1  # of the belt; with more, too many objects touch
_FRAMES = 120


@dataclass(frozen=True)
class Capacity:
    us_per_frame: float
    us_per_object: float
    objects_per_s: int
    kg_per_hour: int
    limited_by: str
    min_distance_mm: int
    best_distance_mm: int
    speed_mm_s: float
    grams: float

    def in_words(self, rig: Rig | None) -> list[str]:
        near = [each for each in (rig.outlet if rig else ()) if each.distance_mm < self.min_distance_mm]
        rates = self.speed_mm_s, self.objects_per_s, self.kg_per_hour, self.grams
        distances = self.min_distance_mm, self.best_distance_mm
        return [
            _(
                "Timed on simulated frames: {:.0f} us a frame, and {:.0f} us an object.",
                self.us_per_frame,
                self.us_per_object,
            ),
            _("At {:.0f} mm/s it can sort about {} objects a second, or {} kg an hour at {:g} g each.", *rates),
            _("The limit is {}.", self.limited_by),
            _("Put the nozzles at least {} mm past the image centre; {} is best.", *distances),
            *(_("FAIL outlet {}: at {:g} mm it is too near.", each.name, each.distance_mm) for each in near),
        ]


def warm_kernels() -> None:
    """Compile all that any model needs."""
    warm_surface_kernels()
    rehearse(drawn := cast(Classifier, load(DRAWN_MODEL)), REFERENCE)
    render.rehearse()
    Measurer(list(FAMILY_OF))(drawn.model.examples_of("ripe"))
    rehearse(drawn, replace(REFERENCE, side_camera=(SideCamera(device=1, direction="up", mm_per_px=1),)))
    ones = np.ones((2, 1), np.float32)
    Likeness(ones, 1.0).build(1)[0](ones)
    Gaussians(ones[None], ones[None, ..., None], ones.T, ones[0]).build(1)[0](ones)
    ZScore(ones[0], ones[0]).build(1)[0](ones)
    Forest(np.zeros(1, np.int32), np.full((1, 3), -1, np.int32), ones[0], ones.T).build(1)[0](ones)
    RbfSvm(ones, np.ones(2, np.int32), ones.T, ones[0], 1.0).build(1)[0](ones)


def measure(
    classifier: Classifier | Inspector, rig: Rig, speed_mm_s: float, grams: float, latency_ms: float | None
) -> Capacity | SurfaceCapacity:
    """Objects are taken to be 15 mm, unless the model knows better. With no camera to time, latency is two frames."""
    if isinstance(classifier, Inspector):
        return measure_surface(classifier, rig)
    camera, model = rig.camera, classifier.model
    view, period_s = rig.belt.view((camera.width_px, camera.height_px)), 1 / camera.fps
    size_mm = (
        math.sqrt(model.usual_size.length_px * model.usual_size.width_px) * model.mm_per_px if model.mm_per_px else 15
    )
    size_mm = float(np.clip(size_mm, 8 * view.mm_per_px, min(view.length_mm, view.width_mm) / 3))
    optics = Optics(width_px=camera.width_px, height_px=camera.height_px, fps=camera.fps)
    scene = Scene(belt=rig.belt, camera=optics, feed=Feed(speed_mm_s=speed_mm_s, size_mm=size_mm))
    room = _COVER * speed_mm_s * view.width_mm / (math.pi / 4 * size_mm**2)
    frame_s, object_s, slowest_s = (
        each * (1 + len(rig.side_camera)) for each in _time_loop(classifier, rig, scene, room)
    )
    limits: dict[str, float] = {
        _("the processor"): max(_CORE_SHARE - frame_s * camera.fps, 0) / object_s,
        _("room on the belt"): room,
    }
    if speed_mm_s * period_s * 2 > view.length_mm - size_mm:
        limits[_("the camera, which must see each object twice: slow the belt or raise fps")] = 0
    limit = min(limits, key=lambda name: limits[name])
    latency_s = 2 * period_s if latency_ms is None else latency_ms / 1000
    lead_mm = (
        speed_mm_s * (latency_s + slowest_s + max(each.valve_delay_ms for each in rig.outlet) / 1000) + size_mm / 4
    )
    third_sighting_mm = size_mm / 2 - view.length_mm / 2 + 3 * speed_mm_s * period_s
    least_mm = max(math.ceil(third_sighting_mm + lead_mm), 1)
    best_mm = max(math.ceil(view.length_mm / 2 + speed_mm_s * period_s + lead_mm), least_mm)
    rate = round(limits[limit])
    return Capacity(
        round(frame_s * 1e6, 1),
        round(object_s * 1e6, 1),
        rate,
        round(rate * grams * 3.6),
        limit,
        least_mm,
        best_mm,
        speed_mm_s,
        grams,
    )


def _time_loop(classifier: Classifier, rig: Rig, scene: Scene, rate: float) -> tuple[float, float, float]:
    """Return the seconds that an empty frame takes, that each object adds, and that the slowest frame took."""
    watch = Stopwatch(classifier, rig, scene, rate)
    frame_s = float(np.median(watch.run(_FRAMES // 4)["us"])) / 1e6
    watch.feed()
    busy_s = watch.run(_FRAMES)["us"] / 1e6
    return frame_s, max(float(busy_s.mean()) - frame_s, 1e-7) * scene.camera.fps / rate, float(busy_s.max())
