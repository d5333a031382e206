"""What the benchmarks share."""

import os
import resource
import sys
import time
from pathlib import Path

EXAMPLES = Path(__file__).parent.parent / "examples"


def without_fit_cache() -> None:
    os.environ["NMAREPORT_FIT_CACHE_MB"] = "0"


def corpus() -> Path:
    if not os.environ.get("NMAREPORT_CORPUS"):
        sys.exit("Set NMAREPORT_CORPUS to the folder of published networks.")
    return Path(os.environ["NMAREPORT_CORPUS"]) / "data" / "corpus"


def cpu_seconds() -> float:
    """Of this process and its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
