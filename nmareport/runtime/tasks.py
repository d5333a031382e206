"""Long runs as independent tasks, for processes here or for a cluster."""

import queue
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from dataclasses import dataclass
from typing import Generic, TypeVar

from nmareport.errors import NmaReportError
from nmareport.runtime.cache import code_fingerprint
from nmareport.version import __version__

T = TypeVar("T")


@dataclass(frozen=True)
class Done(Generic[T]):
    task: T
    result: bytes | Exception
    seconds: float


def completed(work: Callable[[T], bytes], tasks: Iterable[T], executor: Executor) -> Iterator[Done[T]]:
    """Yield the tasks as they finish. `work` must depend on its task alone, and not on files, order or machine."""
    futures = {executor.submit(_perform, work, task, code_fingerprint()): task for task in tasks}
    for future in as_finished(futures):
        try:
            result, seconds = future.result()
        except (BrokenExecutor, CancelledError) as error:
            raise NmaReportError("The workers stopped. The same command goes on from what has finished.") from error
        except Exception as error:
            result, seconds = NmaReportError(f"A worker could not do its task ({error})."), 0.0
        yield Done(futures.pop(future), result, seconds)


def as_finished(futures: Collection[Future[T]]) -> Iterator[Future[T]]:
    """Like `as_completed`, but it wakes now and then, since Ctrl-C can land on another thread."""
    finished: queue.SimpleQueue[Future[T]] = queue.SimpleQueue()
    left = len(futures)
    for future in futures:
        future.add_done_callback(finished.put)
    while left:
        try:
            future = finished.get(timeout=0.25)
        except queue.Empty:
            continue
        left -= 1
        yield future


def _perform(work: Callable[[T], bytes], task: T, code: str) -> tuple[bytes | Exception, float]:
    if code != code_fingerprint():
        return NmaReportError(f"A worker has another build of nmareport ({__version__}). Install the same on all."), 0.0
    started = time.monotonic()
    try:
        return work(task), time.monotonic() - started
    except Exception as error:  # one task's failure is reported with it, and stops no other
        return error, 0.0
