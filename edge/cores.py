"""Sharing a large job among the processor's cores. Kernels release the interpreter's lock, so threads will do."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

CORES = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 4)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(CORES - 1, 1), "cores")


def share(work: Callable[[int, int, int], object], count: int, least: int) -> None:
    """Call `work(worker, first, end)` over `count` rows. Waking a thread pays only if it gets `least` of them."""
    workers = min(CORES, count // max(least, 1))
    if workers < 2:
        work(0, 0, count)
        return
    jobs = [(n, count * n // workers, count * (n + 1) // workers) for n in range(workers)]
    others = [_pool().submit(work, *job) for job in jobs[1:]]
    work(*jobs[0])
    for job, other in zip(jobs[1:], others, strict=True):
        if other.cancel():  # the other cores are busy, and waiting would be slower
            work(*job)
        else:
            other.result()
