"""The virtual rig: a camera, pins and a clock that stand in for the machine."""
