"""Parses the text of --prior. Nothing in it is ever evaluated."""

import re
from dataclasses import replace

from nmareport.errors import InputError
from nmareport.outcomes.scales import ODDS_RATIO, Scale
from nmareport.priors.distributions import DISTRIBUTIONS
from nmareport.priors.tau import TauPrior
from nmareport.priors.turner2015 import cells_2015

_LONGEST = 300
_FORM = re.compile(r"(?:(?P<on>[^~]*)~)?(?P<name>[a-z0-9_-]+)\((?P<arguments>[^()]*)\)")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?")
_SCALES = {"tau": "tau", "τ": "tau", "tau2": "tau2", "tau^2": "tau2", "tau²": "tau2", "τ²": "tau2", "τ2": "tau2"}
_SIGNED = ("meanlog", "location")
_SMALLEST, _LARGEST, _LARGEST_LOG = 1e-6, 1e6, 20.0


def _example(distribution: str = "half-normal") -> str:
    kind = DISTRIBUTIONS[distribution]
    on_variance = kind.of_logarithm or distribution == "inverse-gamma"
    return TauPrior("", "", "own", "tau2" if on_variance else "tau", distribution, (*kind.example.values(),)).formula


def parse_prior(text: str, number: int, scale: Scale = ODDS_RATIO) -> TauPrior:
    """Reads the text of a --prior, which is the user's `number`th."""

    def refusal(cause: str, example: str) -> InputError:
        return InputError(f'Cannot use --prior "{text[:_LONGEST]}": {cause}. Write it like "{example}".')

    form = _FORM.fullmatch("".join(text.lower().replace("−", "-").split())) if len(text) <= _LONGEST else None
    if not form:
        raise refusal("it is not of the form scale ~ distribution(name=value)", _example())
    given = [argument.partition("=") for argument in form["arguments"].split(",")]
    arguments = {key: value for key, _, value in given}
    repeated = len(arguments) < len(given)
    name = f"cb-own-{number}"

    if form["name"] == "turner2015":
        if not scale.is_ratio:
            raise refusal(f"Turner's priors are for ratios, and this is a {scale.name}", _example())
        for cell in cells_2015():
            wanted = {"outcome": cell.outcome_key, "comparison": cell.comparison_key}
            if arguments == wanted and not repeated and _SCALES.get(form["on"] or "tau2") == "tau2":
                return cell.prior(name, f"own prior {number} (Turner 2015)")
        raise refusal("it is not one of the cells that `nmareport priors --turner2015` lists", cells_2015()[0].spec)

    known = {re.sub("[-_]", "", key): key for key in DISTRIBUTIONS}
    distribution = known.get(re.sub("[-_]", "", form["name"]))
    if distribution is None:
        raise refusal(f"the distribution must be one of {', '.join(DISTRIBUTIONS)}", _example())
    example, parameters = _example(distribution), DISTRIBUTIONS[distribution].example
    if form["on"] not in _SCALES:
        raise refusal("it must say whether it is on tau (the SD) or tau2 (the variance)", example)
    if repeated or arguments.keys() != parameters.keys():
        raise refusal(f"{distribution} takes {' and '.join(parameters)}, each once and by name", example)
    for key, value in arguments.items():
        low, high = (-_LARGEST_LOG, _LARGEST_LOG) if key in _SIGNED else (_SMALLEST, _LARGEST)
        if not _NUMBER.fullmatch(value) or not low <= float(value) <= high:
            raise refusal(f"{key} must be a number from {low:g} to {high:g}", example)

    values = tuple(float(arguments[key]) for key in parameters)
    prior = TauPrior(name, "", "own", "tau2" if _SCALES[form["on"]] == "tau2" else "tau", distribution, values)
    return replace(prior, label=f"own prior {number} ({distribution})")
