"""A set of chains, and the ways to get more or better ones."""

import zlib
from dataclasses import dataclass, replace

import numpy as np

from nmareport.sampling.chains import Chain, combined, continuing, lengthened
from nmareport.sampling.cmdstan import Request
from nmareport.sampling.model import Model, Sample
from nmareport.sampling.pool import Pool

CHAINS = 4


@dataclass(frozen=True)
class Stage:
    acceptance: float
    warmup: int
    budget: int  # the most draws allowed, as a multiple of the model's first guess
    depth: int | None  # the greatest depth of NUTS's trees, or None for the depth that suits a standard normal


STAGES = (Stage(0.7, 50, 4, None), Stage(0.9, 80, 4, 8), Stage(0.98, 150, 6, 10), Stage(0.998, 200, 6, 11))
_PILOT_DEPTH = 5


def _depth_for(model: Model, step_size: float) -> int:
    """Choose a tree depth that ends a trajectory after about a quarter of its orbit.

    That is enough for an independent draw from a standard normal. NUTS would go on to half an orbit, at twice the cost.
    """
    return int(np.clip(np.ceil(np.log2(2.8 * model.path_length / step_size)), 3, 8))


def _seed(pool: Pool, model: Model, *step: int) -> int:
    sequence = np.random.SeedSequence(pool.seed, spawn_key=(zlib.crc32(model.name.encode()), *step))
    return int(sequence.generate_state(1)[0] >> 1)


def piloted(model: Model, pool: Pool) -> tuple[Model, float]:
    """Return the model, retuned after a pilot run if it needs one, and a guess at its step size."""
    ideal_step = min(1.7 * model.dimension**-0.25, 0.6)
    if not model.needs_pilot:
        return model, ideal_step
    request = Request(_seed(pool, model), 1, STAGES[0].warmup, model.ess_aim // 5, STAGES[0].acceptance, _PILOT_DEPTH)
    pilot = pool.sample(model, [request])
    return model.retuned(combined(model, pilot)), float(np.sqrt(ideal_step * pilot[0]["step_size"]))


@dataclass(frozen=True)
class Run:
    model: Model
    stage: int
    requests: list[Request]
    chains: list[Chain]
    extension: int = 0  # draws of each chain that were added for the sake of a verdict

    @staticmethod
    def start(model: Model, step_size: float, pool: Pool, number: int = 0, extension: int = 0) -> "Run":
        stage, seed = STAGES[number], _seed(pool, model, number)
        draws, depth = model.draws_per_chain + extension, stage.depth or _depth_for(model, step_size)
        requests = [Request(seed, i + 1, stage.warmup, draws, stage.acceptance, depth) for i in range(CHAINS)]
        return Run(model, number, requests, pool.sample(model, requests), extension)

    @property
    def draws(self) -> int:
        return self.chains[0]["weights"].shape[1]

    @property
    def budget(self) -> int:
        return self.model.draws_per_chain * STAGES[self.stage].budget + self.extension

    def sample(self) -> Sample:
        return combined(self.model, self.chains)

    def longer(self, pool: Pool, draws: int) -> "Run":
        seed, depth = _seed(pool, self.model, self.stage, self.draws), STAGES[self.stage].depth
        requests = [
            replace(
                continuing(request, chain, seed, draws),
                depth=depth or _depth_for(self.model, float(chain["step_size"])),
            )
            for request, chain in zip(self.requests, self.chains, strict=True)
        ]
        return replace(self, chains=list(map(lengthened, self.chains, pool.sample(self.model, requests))))

    def extended(self, pool: Pool) -> "Run":
        return replace(self.longer(pool, self.model.extension), extension=self.model.extension)

    def retuned(self, sample: Sample, pool: Pool) -> "Run":
        """Start again at the next stage, in better coordinates and with smaller steps."""
        step_size = float(self.chains[0]["step_size"])
        return Run.start(self.model.retuned(sample), step_size, pool, self.stage + 1, self.extension)
