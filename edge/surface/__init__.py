"""Inspecting a continuous surface. Pictures here are upright: the board travels down them."""
