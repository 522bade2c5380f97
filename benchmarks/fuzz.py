"""Fuzz the model loader and the console, with every kernel's indices checked and memory capped. About six minutes.

python -m benchmarks.fuzz [MODELS [LINES]]
"""

import os
import resource
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs

from benchmarks.targets import report

_MOST_BYTES = 3 << 30  # of address space, of which the libraries take half
_LINES_A_BIN = 500


def main(models: int = 30_000, lines: int = 15_000) -> None:
    os.environ |= {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": platformdirs.user_cache_dir("sortbin-checked")}
    resource.setrlimit(resource.RLIMIT_AS, (_MOST_BYTES, _MOST_BYTES))
    from edge.inference.stage import softmax  # only now, since numba reads those as it is imported
    from tests.fuzzing import fuzz_console, fuzz_models

    with suppress(IndexError):
        softmax(np.zeros((1, 0), np.float32))
        sys.exit("The kernels' indices are not being checked.")

    with tempfile.TemporaryDirectory() as scratch:
        for outcome, count in fuzz_models(scratch, range(models)).items():
            report(f"changed models ({outcome})", count)
    typed = 0
    for seed in range(lines // _LINES_A_BIN):
        with tempfile.TemporaryDirectory() as scratch:
            typed += fuzz_console(Path(scratch), seed, _LINES_A_BIN).total()
    report("console lines that did no harm", typed)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
