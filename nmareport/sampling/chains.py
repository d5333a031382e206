"""Runs one chain of a compiled Stan program, and reduces its output to what is summarised."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from nmareport.arrays import Floats
from nmareport.errors import NmaReportError
from nmareport.runtime import cache as fit_cache
from nmareport.runtime.executable import Stopped
from nmareport.sampling.cmdstan import Request, run_sampler
from nmareport.sampling.model import ArmMeans, Model, Sample

_PARAMETERS = ("z_covariance", "z")
_VALUES_AT_ONCE = 500_000

Chain = dict[str, Floats]  # a model's kept variables, `divergent__`, `weights`, `arm_sums`, `step_size` and `last.*`


def continuing(request: Request, chain: Chain, seed: int, draws: int) -> Request:
    """Ask for more draws from where a chain stopped, with the step size that it had found."""
    start = {name: chain[f"last.{name}"].tolist() for name in _PARAMETERS if f"last.{name}" in chain}
    return replace(request, seed=seed, warmup=0, draws=draws, step_size=float(chain["step_size"]), start=start)


def encode(data: dict[str, Any]) -> bytes:
    return msgspec.json.encode(data, enc_hook=lambda value: value.tolist())


def run_chain(model: Model, data: bytes, request: Request, scratch: Path, use_cache: bool) -> Chain:
    key = fit_cache.fit_key(model.program, model.weighting_key, request, data=data)
    if use_cache and (found := fit_cache.fetch(key)):
        return found
    try:
        with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as directory:
            chain = _read(run_sampler(model.program, data, request, Path(directory)), model, request.draws)
    except (OSError, Stopped) as error:
        cause = f"its files in {scratch.parent} failed ({error.strerror})" if isinstance(error, OSError) else error
        raise NmaReportError(f"The sampler stopped while fitting {model.name}: {cause}.") from error
    if use_cache:
        fit_cache.store(key, chain)
    return chain


def _read(file: Path, model: Model, draws: int) -> Chain:
    """Read a chain's CSV in pieces, so that the latent values of all its draws are never in memory at once."""
    with file.open(encoding="utf-8", errors="replace") as stream:
        lines = (line for line in stream if line[0] not in "#\n")
        columns = defaultdict(list)
        for index, heading in enumerate(next(lines, "").rstrip().split(",")):
            columns[heading.partition(".")[0]].append(index)
        names = ["divergent__", *model.kept, "eta"]
        wanted = [index for name in names for index in columns[name]]
        boundaries = np.cumsum([len(columns[name]) for name in names])[:-1]

        parts: dict[str, list[Floats]] = defaultdict(list)
        arm_sums = np.zeros((len(fields(ArmMeans)), len(model.analyses), len(columns["eta"])))
        last = ""
        while rows := list(islice(lines, max(1, _VALUES_AT_ONCE // len(wanted)))):
            values = np.loadtxt(rows, delimiter=",", usecols=wanted, ndmin=2, comments=None).T
            part: Chain = dict(zip(names, np.split(values, boundaries), strict=True))
            eta = part.pop("eta").T
            part["weights"] = model.weights(part)
            arm_sums += [part["weights"] @ each for each in ArmMeans.terms(model.likelihood, eta)]
            for name, value in part.items():
                parts[name].append(value.astype(np.float32))
            last = rows[-1]

    if sum(part.shape[1] for part in parts["weights"]) != draws or not last.endswith("\n"):
        raise Stopped(f"its output is cut short, so the disk that holds {file.parent} may be full")
    final = np.array(last.split(","), dtype=float)
    return {
        **{name: np.concatenate(values, axis=1) for name, values in parts.items()},
        **{f"last.{name}": final[columns[name]] for name in _PARAMETERS if columns[name]},
        "arm_sums": arm_sums,
        "step_size": np.array(final[columns["stepsize__"][0]]),
    }


def lengthened(chain: Chain, more: Chain) -> Chain:
    per_draw = {name: np.concatenate([chain[name], more[name]], axis=1) for name in chain if chain[name].ndim == 2}
    return more | per_draw | {"arm_sums": chain["arm_sums"] + more["arm_sums"]}


def combined(model: Model, chains: Sequence[Chain]) -> Sample:
    def stacked(name: str) -> Floats:
        return np.stack([chain[name] for chain in chains], axis=1)

    weights = stacked("weights").astype(float)
    totals = np.maximum(weights.sum(axis=(1, 2)), np.finfo(float).tiny)[:, None]
    means = ArmMeans(*np.sum([chain["arm_sums"] for chain in chains], axis=0) / totals)
    return Sample({name: stacked(name) for name in model.kept}, stacked("divergent__")[0], weights, means)
