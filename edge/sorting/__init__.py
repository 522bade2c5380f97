"""The frame loop: tracking, routing and aim."""
