"""Long runs as independent tasks, here or on a cluster. Finished tasks are cached, which is how a run resumes."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, as_completed
from dataclasses import dataclass
from typing import Any

import numpy as np

from nmareport.errors import NmaReportError
from nmareport.runtime import cache
from nmareport.runtime.toolchain import programs
from nmareport.version import __version__


@dataclass(frozen=True)
class Task:
    """`work(argument)` must depend on nothing else: no file, no order and no machine's settings."""

    work: Callable[[Any], bytes]
    argument: Any

    @property
    def key(self) -> str:
        return cache.key_of(type(self.argument).__name__, self.argument)

    def cached(self) -> bytes | None:
        found = cache.fetch(self.key) if cache.size_limit() else None
        return found["result"].tobytes() if found else None


@dataclass(frozen=True)
class Done:
    task: Task
    result: bytes | Exception
    seconds: float = 0.0


def completed(tasks: Iterable[Task], executor: Executor | None) -> Iterator[Done]:
    """In any order. Without an executor they run one after another, in this process."""
    futures = {}
    try:
        for task in tasks:
            if (found := task.cached()) is not None:
                yield Done(task, found)
            elif executor:
                futures[executor.submit(_perform, task, cache.code_fingerprint())] = task
            else:
                yield _kept(task, *_perform(task, cache.code_fingerprint()))
        for future in as_completed(futures):
            try:
                result = future.result()
            except (BrokenExecutor, CancelledError) as error:
                raise NmaReportError("The workers stopped. The same command goes on from what has finished.") from error
            except Exception as error:
                result = (NmaReportError(f"A worker could not do its task ({error})."), 0.0)
            yield _kept(futures.pop(future), *result)
    finally:
        with contextlib.suppress(NmaReportError):
            cache.trim()


def _perform(task: Task, code: str) -> tuple[bytes | Exception, float]:
    if code != cache.code_fingerprint():
        return NmaReportError(f"A worker has another build of nmareport ({__version__}). Install the same on all."), 0.0
    programs()
    started = time.monotonic()
    try:
        return task.work(task.argument), time.monotonic() - started
    except Exception as error:  # one task's failure is reported with it, and stops no other
        return error, 0.0


def _kept(task: Task, result: bytes | Exception, seconds: float) -> Done:
    if isinstance(result, bytes) and cache.size_limit():
        cache.store(task.key, {"result": np.frombuffer(result, np.uint8)})
    return Done(task, result, seconds)
