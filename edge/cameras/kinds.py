"""The cameras that a rig file can name. Each is imported only when it is opened."""

from typing import TYPE_CHECKING

from edge.listing import listed

if TYPE_CHECKING:
    from edge.cameras.camera import Camera
    from edge.rig import CameraSettings

KINDS = {
    "picamera2": "pi:PiCamera",
    "usb": "usb:UsbCamera",
    "gstreamer": "gstreamer:GstreamerCamera",
}


def open_camera(settings: "CameraSettings") -> "Camera":
    return listed("edge.cameras", KINDS[settings.kind])(settings)
