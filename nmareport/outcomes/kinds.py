"""Every kind of outcome. A new kind needs a file in this folder, and an entry in both lists below."""

from typing import Any

from nmareport.outcomes.base import Outcome
from nmareport.outcomes.binomial import Binomial, CountArm
from nmareport.outcomes.contrasts import Contrasts
from nmareport.outcomes.means import MeanArm, Means
from nmareport.outcomes.normal import NormalArm
from nmareport.outcomes.rates import RateArm, Rates

OUTCOMES: tuple[type[Outcome[Any]], ...] = (Binomial, Rates, Means, Contrasts)
AnyArm = CountArm | RateArm | MeanArm | NormalArm
