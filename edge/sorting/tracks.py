"""The records that tracking works on."""

import numpy as np

from edge.inference.stage import MAX_CLASSES
from edge.sorting.motion import MOTION, SIGHTINGS

NONE = -1
BANDS = 64  # across the view, one after another along the belt

# A blob, on the belt.
SPOT = np.dtype(
    [
        *((name, np.float64) for name in ("along_mm", "across_mm", "length_mm", "width_mm", "cost")),
        *((name, np.int32) for name in ("cells", "track")),
        ("before", np.int32),  # the spot before it in its band of the belt
        *((name, np.bool_) for name in ("is_clump", "is_crowded")),  # the second: that, or split off one
        ("held_cells", np.int32),  # of the tracks that have no spot of their own and should be here
        ("at_end", np.bool_),  # cut by the edge where objects enter or leave, so that its centre is not known
        ("at_side", np.bool_),
        ("settled", np.bool_),  # a piece of an object whose verdict is out
    ],
    align=True,
)

TRACK = np.dtype(
    [
        ("number", np.int64),
        ("motion", MOTION),
        ("sightings", SIGHTINGS),
        *((name, np.float64) for name in ("last_along_mm", "last_across_mm", "first_along_mm")),
        *((name, np.float64) for name in ("rest_along_mm", "rest_across_mm")),  # where it last came to,
        *((name, np.int64) for name in ("rest_ns", "rest_verdicts")),  # and the flow's time and count then
        *((name, np.int32) for name in ("cells", "spot", "seen", "missed", "views", "own_views")),
        ("sides", np.int32),  # a bit for each side camera that has measured it
        ("viewed_along_mm", np.float64),  # where the first camera last did
        ("settled", np.bool_),  # its verdict is out, or it is to have none
        ("clumped", np.int32),  # sightings as a clump
        ("guessed", np.bool_),  # it was measured in a crowd, and is again if it comes clear
        ("strayed", np.bool_),  # its last sighting was off its line, and was left out of it
        ("gone", np.bool_),
        ("doubtful", np.bool_),  # it is small and came from nowhere, like a glint or a shadow on a stain
        ("scores", np.float32, MAX_CLASSES + 1),  # fused over its views
    ],
    align=True,
)

# What all tracks share.
FLOW = np.dtype(
    [
        *((name, np.float64) for name in ("half_view_mm", "mm_per_px")),
        ("speed", np.float64),  # at the image centre; NaN until it is known
        *((name, np.float64) for name in ("pace", "usual_cells", "acceleration", "past_weight", "past_bend")),
        *(
            (name, np.int64)
            for name in ("frame_ns", "last_frame_ns", "tracks", "numbered", "unjudged", "verdicts", "sides", "pacers")
        ),
        *((name, np.int64) for name in ("clumps", "passes")),
        ("last_in_band", np.int32, BANDS),  # of the spots, so that a track need not try them all
    ]
)

VERDICT = np.dtype(
    [
        ("number", np.int64),
        ("motion", MOTION),
        ("label", np.int32),
        ("outlet", np.int32),
        ("is_clump", np.bool_),
        *((name, np.float64) for name in ("confidence", "last_along_mm", "last_across_mm")),
    ],
    align=True,
)
