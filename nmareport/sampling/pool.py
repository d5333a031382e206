"""Shares the cores between fits, chain by chain, and leaves no sampler behind."""

import contextlib
import copy
import tempfile
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, ThreadPoolExecutor, wait
from functools import cache
from pathlib import Path
from types import TracebackType
from typing import Self, TypeVar

import psutil
from threadpoolctl import ThreadpoolController

from nmareport.runtime import cache as fit_cache
from nmareport.runtime.directories import sampling_directory
from nmareport.runtime.progress import Progress
from nmareport.sampling.chains import Chain, encode, run_chain
from nmareport.sampling.cmdstan import Request, cmdstanpy_silenced
from nmareport.sampling.model import Model

T = TypeVar("T")
U = TypeVar("U")


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


def available_cores() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1


class Pool:
    """The workers that do all the real work, `jobs` at a time. Each fit has its own thread, which only waits."""

    def __init__(self, jobs: int | None, seed: int, progress: Progress | None = None, use_cache: bool = True) -> None:
        self.seed = seed
        self.progress = progress or Progress(quiet=True)
        self._use_cache = use_cache and fit_cache.size_limit() > 0
        self._workers = ThreadPoolExecutor(jobs or available_cores())
        self._running: set[Future[object]] = set()
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._entered = contextlib.ExitStack()
        scratch = tempfile.TemporaryDirectory(prefix="nmareport-", dir=sampling_directory(), ignore_cleanup_errors=True)
        self._scratch = Path(self._entered.enter_context(scratch))
        self._entered.enter_context(cmdstanpy_silenced())
        # More BLAS threads would fight the samplers for the cores, and could change the last digits.
        self._entered.enter_context(_blas().limit(limits=1))
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._workers.shutdown(wait=False, cancel_futures=True)
        while busy := [future for future in list(self._running) if not future.done()]:
            self._kill_samplers()
            wait(busy, timeout=0.05)
        self._entered.close()
        if self._use_cache:
            fit_cache.trim()

    def sharing(self, seed: int, progress: Progress) -> Self:
        """Return a pool with the same workers, for one of several analyses that run together."""
        shared = copy.copy(self)
        shared.seed, shared.progress = seed, progress
        return shared

    def _kill_samplers(self) -> None:
        for child in psutil.Process().children():
            with contextlib.suppress(psutil.Error, OSError):  # a child may have ended, or be unreadable
                if any(self._scratch.name in word for word in child.cmdline()):
                    child.kill()

    def map(self, work: Callable[[T], U], items: Iterable[T]) -> list[U]:
        """Do `work` on each item, on the workers, and wait for all the results."""
        try:
            futures = [self._workers.submit(work, item) for item in items]
        except RuntimeError:  # the pool is closing
            raise CancelledError from None
        with self._lock:
            self._running.update(futures)  # type: ignore[arg-type]
        results = [future.result() for future in futures]
        with self._lock:
            self._running.difference_update(futures)
        return results

    def run(self, work: Callable[[], U]) -> U:
        return self.map(lambda each: each(), [work])[0]

    def side_by_side(self, tasks: Sequence[Callable[[], U]]) -> list[U]:
        """Run tasks that hand their heavy work to this pool, all at once. The first to fail ends the wait."""
        drivers = ThreadPoolExecutor(max(len(tasks), 1))
        futures = [drivers.submit(task) for task in tasks]
        drivers.shutdown(wait=False)
        waiting = set(futures)
        while waiting:
            # With a timeout, because Ctrl-C can land on another thread, and would not wake this one.
            done, waiting = wait(waiting, timeout=0.25, return_when=FIRST_EXCEPTION)
            for future in done:
                future.result()
        return [future.result() for future in futures]

    def sample(self, model: Model, requests: Sequence[Request]) -> list[Chain]:
        data = encode(model.stan_data())

        def run(request: Request) -> Chain:
            chain = run_chain(model, data, request, self._scratch, self._use_cache)
            self.progress.spend(model.name, model.iteration_cost * (request.warmup + request.draws))
            return chain

        return self.map(run, requests)
