"""The unattended service: what starts, stops and watches the frame loop."""
