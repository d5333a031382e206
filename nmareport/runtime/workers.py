"""Where tasks run: processes on this machine, or a Dask cluster."""

import contextlib
import logging
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass

import psutil

from nmareport.errors import InputError, NmaReportError

log = logging.getLogger("nmareport")
_CONNECTING_SECONDS = 10
_MOST_ON_WINDOWS = 61  # ProcessPoolExecutor refuses more


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: int


@contextlib.contextmanager
def local_workers(cores: int) -> Iterator[Workers]:
    count = min(cores, _MOST_ON_WINDOWS) if sys.platform == "win32" else cores
    others = set(multiprocessing.active_children())
    with tempfile.TemporaryDirectory(prefix="nmareport-", ignore_cleanup_errors=True) as scratch:
        executor = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker, (scratch,))
        try:
            yield Workers(executor, count)
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                with contextlib.suppress(psutil.Error):
                    _kill_with_samplers(psutil.Process(worker.pid))
            raise
        finally:
            executor.shutdown(cancel_futures=True)


def _start_worker(scratch: str) -> None:
    tempfile.tempdir = scratch
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _kill_with_samplers(worker: psutil.Process) -> None:
    worker.suspend()  # so that it starts no other
    for process in (*worker.children(), worker):
        with contextlib.suppress(psutil.Error):
            process.kill()


@contextlib.contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask: install nmareport again with its extra, nmareport[cluster]."
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NmaReportError(f"No Dask scheduler answers at {address} ({error}).") from error
    try:
        if not client.nthreads():
            log.warning("The scheduler has no worker yet. Waiting for one: dask worker %s", address)
            client.wait_for_workers(1)
        yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()))
    finally:
        client.close()
