"""Extraction files and review.toml files. Means and hazard ratios have exact posteriors, so they need no Stan."""

import numpy as np
import pandas as pd
from click.testing import CliRunner
from networks import EXAMPLES

from nmareport.cli import main
from nmareport.publish.exports import exported_files
from nmareport.publish.folder import staged

# The only link between C and D and the rest is a trial at high risk of bias.
DESIGN = [
    *[("Placebo", "A", "low")] * 3,
    *[("Placebo", "B", "low")] * 2,
    ("A", "B", "low"),
    ("Placebo", "A", "unclear"),
    ("B", "C", "high"),
    *[("C", "D", "low")] * 2,
]
EFFECTS = {"Placebo": 0.0, "A": -0.8, "B": -0.1, "C": -0.3, "D": -0.4}


def _arms(design=DESIGN):
    return [
        {"study": f"Trial {number}", "rob": rob, "treatment": name}
        for number, (*names, rob) in enumerate(design, 1)
        for name in names
    ]


def means(seed=1, design=DESIGN):
    table, random = pd.DataFrame(_arms(design)), np.random.default_rng(seed)
    mean = 20 + 5 * table.treatment.map(EFFECTS) + random.normal(0, 0.6, len(table))
    return table.assign(mean=mean.round(1), sd=np.where(table.rob == "low", 5.0, 8.0), total=80 + table.index)


def counts(seed=1):
    table = pd.DataFrame(_arms())
    risk = 0.3 * np.exp(table.treatment.map(EFFECTS))
    return table.assign(events=np.random.default_rng(seed).binomial(200, risk), total=200)


def hazard_ratios(seed=1):
    table = pd.DataFrame(DESIGN, columns=["comparator", "treatment", "rob"])
    effect = table.treatment.map(EFFECTS) - table.comparator.map(EFFECTS)
    ratio = np.exp(effect + np.random.default_rng(seed).normal(0, 0.1, len(table)))
    table.insert(0, "study", [f"Trial {number + 1}" for number in table.index])
    return table.assign(HR=ratio.round(3), lower=(ratio / 1.3).round(3), upper=(ratio * 1.3).round(3))


def trials(rows):
    """Against placebo, from (treatment, hazard ratio, the SE of its logarithm, risk of bias). No two are the same."""
    table = pd.DataFrame(rows, columns=["treatment", "HR", "se", "rob"])
    table["HR"] *= 1 + table.index / 1000
    return table.assign(study=[f"Trial {number + 1}" for number in table.index], comparator="Placebo")


def unreadable():
    table = counts()
    table.loc[3, "events"] = 900
    return table


# Each has its data, its --measure, and the measure in the tables.
MEASURES = {
    "or": (counts(), "or", "log_or"),
    "rr": (counts(), "rr", "log_rr"),
    "hr": (counts(), "hr", "log_hr"),
    "irr": (counts().rename(columns={"total": "person_time"}), "irr", "log_irr"),
    "md": (means(), "md", "md"),
    "smd": (means(), "smd", "smd"),
    "contrasts": (hazard_ratios(), "hr", "log_hr"),
}


def linde_contrasts(outcome):
    """Of 8 or 9 treatments in 40 to 59 trials, as log odds ratios against each trial's first arm. `rob` is made up."""
    trials = pd.read_csv(EXAMPLES / "linde2015.csv")
    trials["study"] = trials.author + " " + trials.year.astype(str) + "-" + trials.id.astype(str)
    trials["rob"], trials["era"] = np.where(trials.id % 3, "low", "high"), np.where(trials.year < 1995, "old", "new")
    arms = pd.wide_to_long(trials, ["treatment", "n", outcome], "id", "arm").dropna(subset=outcome).sort_index()
    arms = arms[arms.groupby("id").n.transform("size") > 1]
    events, others = arms[outcome] + 0.5, arms.n - arms[outcome] + 0.5
    arms = arms.assign(log_odds=np.log(events / others), variance=1 / events + 1 / others)
    first, is_first = arms.groupby("id").transform("first"), arms.groupby("id").cumcount() == 0
    return arms[["study", "rob", "era", "treatment"]].assign(
        estimate=(arms.log_odds - first.log_odds).mask(is_first),
        se=np.sqrt(arms.variance + first.variance.mask(is_first, 0)),
    )


def ten_outcomes(folder):
    """With three variants. Each outcome has as many key comparisons as Linde's, and absolute effects."""
    names = {"resp": "Response", "remi": "Remission", "loss": "Dropout", "loss.ae": "Dropout for adverse events"}
    names["ae"] = "Adverse events"
    text = 'reference = "Placebo"\nmeasure = "log-or"\nbaseline_risk = 0.3\nconfirm = "pooled=era"\n'
    for sheet, name in names.items():
        for time, more in (("6 weeks", ""), ("one year", 'exclude_treatment = "SNRI"\nthreshold = 0.8\n')):
            text += f'[[outcomes]]\nsheet = "{sheet}"\nname = "{name} at {time}"\nformat = "html"\n{more}'
            text += f'events = "{"good" if sheet.startswith("re") else "bad"}"\n'
    text += """
        [[variants]]
        name = "Low risk of bias"
        where = "rob=low"
        [[variants]]
        name = "Published since 1995"
        where = "era=new"
        [[variants]]
        name = "Without hypericum"
        exclude_treatment = "Hypericum"
    """
    return review_file(folder, text, **{sheet: linde_contrasts(sheet) for sheet in names})


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False)


def review_file(folder, text, **sheets):
    """A review.toml for a workbook of the `sheets`."""
    workbook(folder / "extraction.xlsx", **sheets)
    (folder / "review.toml").write_text(f'data = "extraction.xlsx"\n{text}', encoding="utf-8")
    return folder / "review.toml"


def write_tables_only(results, folder):
    """Stands in for a report where a test needs none, since its figures take seconds to draw."""
    with staged(folder) as stage:
        for name, content in exported_files(results).items():
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_bytes(content)


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))
