"""The examples' numbers are those of release 0.1.0, whose results are in frozen/0.1.0/.

A chain amplifies the last digit of its data, so a seed gives other draws after any change to the arithmetic. The
estimates must then agree within their Monte Carlo errors, and no verdict may turn into its opposite.
"""

import numpy as np
import pytest
from example_results import FROZEN, fitted, frozen
from networks import ENDS

KEYS = {
    "effects": ["analysis", "measure", "treatment", "comparator"],
    "parameters": ["analysis", "parameter", "treatment", "comparator"],
}


@pytest.mark.parametrize("example", ["stroke", "smoking", "copd", "transplant"])
@pytest.mark.parametrize("results_of", [frozen, pytest.param(fitted, marks=pytest.mark.slow)])
def test_no_number_has_moved(example, results_of):
    before, now = frozen(example, FROZEN / "0.1.0"), results_of(example)
    for table, keys in KEYS.items():
        old, new = (each.tables[table].set_index(keys).dropna(subset="median").sort_index() for each in (before, now))
        assert old.index.equals(new.index)
        errors = np.array([(new[end] - old[end]) / np.hypot(new[f"mcse_{end}"], old[f"mcse_{end}"]) for end in ENDS])
        assert np.sqrt(np.mean(errors**2)) < 1.4
        assert np.abs(errors).max() < 5

    both = before.verdicts.merge(now.verdicts, on=["family", "threshold", "treatment", "comparator"])
    assert len(both) == len(before.verdicts) == len(now.verdicts)
    differing = both[both.verdict_x != both.verdict_y]
    assert ((differing.verdict_x == "too-close") | (differing.verdict_y == "too-close")).all()
    assert now.fits.set_index("analysis").dbar.to_dict() == pytest.approx(
        before.fits.set_index("analysis").dbar.to_dict(), abs=1
    )
