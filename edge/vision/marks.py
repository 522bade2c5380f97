"""Taking what stands still into the background: glare, a drop on the lens, a stuck fruit."""

import numpy as np

from edge.jit import kernel, wide
from edge.vision.belt import Belt, derive_tint, sample_px
from edge.vision.grid import Grid, cell_at, index_of


@kernel
def absorb(frame: np.ndarray, belt: Belt, grid: Grid, blobs: np.ndarray) -> None:
    """Make the belt be what the frame shows, in these blobs' cells and the free ones round them."""
    rows, columns, _ = belt.colour.shape
    for blob in blobs:
        for index in grid.members[blob["first"] : blob["first"] + blob["members"]]:
            middle_row, middle_column = cell_at(grid, index)
            for row in range(max(middle_row - 1, 0), min(middle_row + 2, rows)):
                for column in range(max(middle_column - 1, 0), min(middle_column + 2, columns)):
                    owner = grid.labels[index_of(grid, row, column)]
                    if owner <= 0 or owner == blob["label"]:
                        pixel = frame[sample_px(row, frame.shape[0]), sample_px(column, frame.shape[1])]
                        for channel in range(3):
                            belt.colour[row, column, channel] = wide(pixel[channel]) << 8
                        derive_tint(belt, row, column)
