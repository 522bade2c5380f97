"""How kernels are compiled, and where their machine code is kept."""

import atexit
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import platformdirs

import calibration

Function = TypeVar("Function", bound=Callable[..., Any])

# Indexing with an unsigned number spares numba's test for a negative index, which stops loops from vectorising.
at: Any = numba.uintp
wide: Any = numba.int64  # for a uint8, whose differences would wrap round
narrow: Any = numba.int32  # where that is enough, since twice as many fit in a vector
short: Any = numba.int16


@cache
def cache_dir() -> Path:
    """Return a folder named after every source that kernels are built from.

    numba notices an edit only in a kernel's own file, and would run stale code after one to a callee or a constant.
    """
    tables = sorted(Path(calibration.__file__).parent.glob("*.py"))
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))]
    digest = hashlib.sha256(b"".join([*map(Path.read_bytes, tables), *(s for s in sources if b"edge.jit" in s)]))
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("sortbin")) / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:  # a worn card turns read-only, and numba will not even read a cache that it cannot write
        copy = Path(tempfile.mkdtemp(prefix="sortbin-", dir=os.environ.get("RUNTIME_DIRECTORY")))
        atexit.register(shutil.rmtree, copy, ignore_errors=True)
        return shutil.copytree(folder, copy, dirs_exist_ok=True) if folder.is_dir() else copy
    return folder


def _compile(function: Function, **options: Any) -> Function:
    before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_dir())
    try:
        # Without numba's runtime a kernel cannot allocate, and handing arrays to its steps costs no reference counts.
        return numba.njit(function, nogil=True, cache=True, error_model="numpy", _nrt=False, **options)
    finally:
        numba.config.CACHE_DIR = before


def kernel(function: Function) -> Function:
    """Compile a loop. Its caller supplies every array."""
    return _compile(function)


def step(function: Function) -> Function:
    """Compile a small part of a kernel, to be inlined."""
    return _compile(function, forceinline=True)


def float_kernel(function: Function) -> Function:
    """Compile a floating-point loop whose sums may be reordered, so that they vectorise."""
    return _compile(function, fastmath={"reassoc", "contract"})
