"""All that runs on the board."""

from typing import TYPE_CHECKING, Any

from edge.errors import SortbinError

if TYPE_CHECKING:
    from edge.grader import Found, Grader

__all__ = ["Found", "Grader", "SortbinError"]


def __getattr__(name: str) -> Any:
    # Imported on first use, because the valve process and `--help` must not load numpy.
    if name not in __all__:
        raise AttributeError(f"module 'edge' has no attribute {name!r}")
    from edge import grader

    return getattr(grader, name)
