"""A Dask cluster on loopback, started as the manual says."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.02)


@contextmanager
def cluster(folder, workers):
    """Its address, and its workers' processes. They run in a folder of their own, and without a fit cache."""
    started = []

    def launch(*arguments):
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        environment = os.environ | {"NMAREPORT_FIT_CACHE_MB": "0"}
        (folder / "elsewhere").mkdir(exist_ok=True)
        command = [sys.executable, "-m", "dask", *arguments, *options]
        started.append(subprocess.Popen(command, cwd=folder / "elsewhere", env=environment, **quiet))
        return started[-1]

    try:
        file = folder / "scheduler.json"
        scheduler = launch("scheduler", "--port", "0", "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"), scheduler)
        address = json.loads(file.read_text())["address"]
        yield address, [launch("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(workers)]
    finally:
        for process in started:
            process.kill()
            process.wait()
