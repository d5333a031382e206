"""Fills the columns about the trial until the new reader does."""

from dataclasses import replace
from typing import Any

from nmareport.network.trials import Covariate, Judgement, Network
from nmareport.reading.headers.columns import find_column
from nmareport.reading.numbers import decimal_in, is_missing
from nmareport.reading.rows.studies import StudyRows, study_names


def with_trial_columns(network: Network, picked: Any, settings: Any) -> Network:
    names = getattr(settings, "covariate", ())
    rated = {key: name for key in ("risk_of_bias", "indirectness") if (name := getattr(settings, key, None))}
    if not names and not rated:
        return network
    sheet, layout = picked.data.sheet, picked.data.layouts[0]
    of = study_names(StudyRows(sheet, layout, sheet.with_arms, dict.fromkeys(sheet.records, "")), []).of

    def cells(name: str) -> dict[str, Any]:
        column = find_column(sheet.headers.columns, name, "--covariate")
        return {study: record[column] for record, study in of.items() if not is_missing(record[column])}

    def level(cell: str) -> Any:
        return {"l": 1, "1": 1, "h": 3, "3": 3}.get(cell[0].lower(), 2)

    covariates = tuple(
        Covariate(name, {s: n.value if (n := decimal_in(c)) else c for s, c in cells(name).items()}) for name in names
    )
    judged: Any = {key: Judgement(name, {s: level(c) for s, c in cells(name).items()}) for key, name in rated.items()}
    return replace(network, covariates=covariates, **judged)
