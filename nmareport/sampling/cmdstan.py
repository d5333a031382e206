"""Runs one chain of a compiled Stan program through cmdstanpy."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from nmareport.errors import NmaReportError
from nmareport.runtime.executable import Stopped, cause_of
from nmareport.runtime.toolchain import programs

if TYPE_CHECKING:
    from cmdstanpy import CmdStanModel


class StartError(NmaReportError):
    """The sampler found no point to start from."""


@dataclass(frozen=True)
class Request:
    """The sampler's settings for one chain."""

    seed: int
    chain_id: int
    warmup: int
    draws: int
    acceptance: float
    depth: int
    step_size: float = 0.3
    start: dict[str, list[float]] | None = None


@contextmanager
def cmdstanpy_silenced() -> Iterator[None]:
    """Silence cmdstanpy's warnings. A fit recovers from those faults, or else reports them in its own words."""
    logger = logging.getLogger("cmdstanpy")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


@cache
def _compiled(executable: Path) -> "CmdStanModel":
    from cmdstanpy import CmdStanModel  # exact analyses never need it

    return CmdStanModel(exe_file=executable)


def run_sampler(program: str, data: bytes, request: Request, directory: Path) -> Path:
    """Sample into `directory`, and return the CSV file of draws."""
    data_file, start_file = directory / "data.json", directory / "start.json"
    data_file.write_bytes(data)
    start_file.write_bytes(msgspec.json.encode(request.start))
    try:
        _compiled(programs().executable(program)).sample(
            data=data_file,
            inits=str(start_file) if request.start else 2,
            chains=1,
            chain_ids=request.chain_id,
            seed=request.seed,
            iter_warmup=request.warmup,
            iter_sampling=request.draws,
            adapt_engaged=bool(request.warmup),
            adapt_delta=request.acceptance if request.warmup else None,
            metric="unit_e",
            step_size=request.step_size,
            max_treedepth=request.depth,
            sig_figs=6,
            output_dir=directory,
            show_progress=False,
            refresh=10,  # writing its progress to a closed pipe is what ends a sampler whose parent was killed
        )
    except (RuntimeError, ValueError) as error:
        raise _failure(error, directory) from error
    return next(directory.glob("*.csv"))


def _failure(error: Exception, directory: Path) -> NmaReportError:
    output = "".join(file.read_text(errors="replace") for file in directory.glob("*stdout.txt"))
    logging.getLogger("nmareport").debug("%s\nThe sampler printed:\n%s", error, output)
    if "Initialization" in output:
        return StartError("the sampler found no point to start from")
    if code := re.search(r"retcodes=\[(-?\d+)\]", str(error)):  # cmdstanpy gives the exit code only in its message
        return Stopped(cause_of(int(code[1]), output))
    return Stopped(f"its output cannot be read, so the disk that holds {directory} may be full")
