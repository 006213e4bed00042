"""Spreads batches of work over the cores. Results keep their order."""

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from shadertool.errors import ShadertoolError
from shadertool.support import progress

Job = TypeVar("Job")
Result = TypeVar("Result")
_LARGEST_BATCH = 200
_MOST_WORKERS = 61  # Windows allows a pool no more
_STEPS_OF_A_BAR = 20
_KILLED = "a worker process was killed; try again with --jobs 1"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(jobs: Sequence[Job], workers: int, smallest: int) -> list[Sequence[Job]]:
    """Batches shrink towards the end, so that the workers finish together."""
    batches, done, largest = [], 0, _LARGEST_BATCH
    if progress.is_shown():  # the bar moves only when a batch is done
        largest = min(max(len(jobs) // _STEPS_OF_A_BAR, smallest, 1), largest)
    while done < len(jobs):
        size = max((len(jobs) - done) // (2 * workers), smallest, 1) if workers > 1 else len(jobs)
        batches.append(jobs[done : done + min(size, largest)])
        done += len(batches[-1])
    return batches


def in_batches(
    work: Callable[[Sequence[Job]], list[Result]], jobs: Sequence[Job], workers: int, least: int
) -> Iterator[Result]:
    """A process is worth starting only for `least` jobs or more."""
    workers = max(min(workers, len(jobs) // least, _MOST_WORKERS), 1)
    batches = _batches(jobs, workers, smallest=least // 8)
    if workers == 1:
        for batch in batches:
            yield from work(batch)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_set_up_worker, initargs=gc.get_threshold())
    try:
        for results in pool.map(work, batches):
            yield from results
    except BrokenProcessPool:
        raise ShadertoolError(_KILLED) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _set_up_worker(*thresholds: int) -> None:
    import signal

    gc.set_threshold(*thresholds)  # a worker that is not forked starts with the default
    signal.signal(signal.SIGINT, signal.SIG_DFL)
