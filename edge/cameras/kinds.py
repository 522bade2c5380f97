"""The cameras that a rig file can name."""

import pkgutil

from edge.cameras.camera import Camera
from edge.rig import CameraSettings

KINDS = {
    "picamera2": "edge.cameras.pi:PiCamera",
    "usb": "edge.cameras.usb:UsbCamera",
    "gstreamer": "edge.cameras.gstreamer:GstreamerCamera",
}


def open_camera(settings: CameraSettings) -> Camera:
    return pkgutil.resolve_name(KINDS[settings.kind])(settings)
