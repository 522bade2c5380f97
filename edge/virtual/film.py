"""A picture of the whole virtual belt, from the camera's view to past the nozzles."""

from dataclasses import replace

import cv2
import numpy as np
from msgspec import structs

from edge.cameras.camera import Frame
from edge.sorting.loop import Sorter
from edge.sorting.surface_loop import SurfaceSorter
from edge.video import AIR, EJECTED, UNJUDGED, draw_box, draw_nozzles, draw_tracks
from edge.virtual.board_world import BoardWorld
from edge.virtual.render import draw_bodies
from edge.virtual.world import World

_MAX_LENGTH_PX = 4000


def belt_picture(world: World, sorter: Sorter | SurfaceSorter, frame: Frame) -> np.ndarray:
    scene, seen, time_ns = world.scene, world.scene.view, world.travel.belt_ns(frame.exposed_ns)
    beyond_mm = max(world.jets.outlets[-1].distance_mm + 2 * scene.feed.size_mm - seen.length_mm / 2, 0)
    extra_px = min(2 * round(beyond_mm / seen.mm_per_px / 2), _MAX_LENGTH_PX)
    wider, taller = (0, extra_px) if seen.vertical else (extra_px, 0)
    view = replace(seen, width_px=seen.width_px + wider, height_px=seen.height_px + taller)
    centre_mm = extra_px / 2 * seen.mm_per_px
    middle_mm = centre_mm + scene.camera.shift_along_mm, scene.camera.shift_across_mm
    picture = np.full((view.height_px, view.width_px, 3), np.multiply(scene.camera.belt_rgb[::-1], 0.85), np.uint8)
    if isinstance(world, BoardWorld):
        picture[:] = world.conveyor.picture(time_ns, view, middle_mm)
        for run_mm, low_mm, high_mm in list(world.conveyor.marks)[-32:]:
            place_mm = world.conveyor.run_mm(time_ns) - run_mm - middle_mm[0], (low_mm + high_mm) / 2 - middle_mm[1]
            draw_box(picture, view, place_mm, (2, high_mm - low_mm), AIR, thickness=cv2.FILLED)
    bodies = [
        body
        for body in world.bodies
        if not (outlet := world.jets.outlet_of(body)) or body.along_mm(time_ns) < outlet.distance_mm + body.radius_mm
    ]
    draw_bodies(picture, view, bodies, time_ns, middle_mm)
    for body in bodies:
        if body.meant_for:
            size_mm = 1.15 * np.ptp(body.outline_mm, axis=0)
            draw_box(
                picture,
                view,
                (body.along_mm(time_ns) - middle_mm[0], body.across_at(time_ns) - middle_mm[1]),
                tuple(size_mm),
                EJECTED,
            )
    left, top = (0, 0) if seen.sign > 0 else (wider, taller)
    window = picture[top : top + seen.height_px, left : left + seen.width_px]
    window[:] = frame.pixels
    draw_tracks(window, sorter)
    blowing = world.jets.blowing(time_ns - scene.period_ns // 2, time_ns + scene.period_ns // 2)
    for each in scene.outlet:
        row = structs.replace(each, first_nozzle_mm=each.first_nozzle_mm - middle_mm[1])
        draw_nozzles(picture, view, row, each.distance_mm - middle_mm[0], blowing)
    cv2.putText(picture, "simulated", (8, view.height_px - 8), cv2.FONT_HERSHEY_SIMPLEX, 0.5, UNJUDGED, 1, cv2.LINE_AA)
    return picture
