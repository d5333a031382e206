"""The pooled report of a batch."""

import math
from collections.abc import Iterator

from nmareport.batch.agreement import PooledAgreement
from nmareport.batch.jobs import cause_for_readers
from nmareport.batch.pooling import UNSETTLED, Batch
from nmareport.priors.tau import Family
from nmareport.publish import numbers
from nmareport.publish.exports import table_csv
from nmareport.publish.sections import SCREEN, Callout, Document, Paragraph, Section, Strong
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells, count_cell
from nmareport.report.sensitivity.grades import GRADE_NAMES, GRADES
from nmareport.report.sensitivity.words import material_rule
from nmareport.report.summary.headline import Headline, State, pooled_headline
from nmareport.report.view import MODELS, versus
from nmareport.words import agree, capitalised, count, join

# A grade's heading, its verb for one comparison and for several, and the rest of its sentence.
_WORDS = {
    "material": ("Depends", "depends", "depend", "on the prior"),
    "incomplete": ("Not checked", "is", "are", "not fully checked"),
    "marginal": ("Differs slightly", "differs", "differ", "slightly between priors"),
    "stress-only": ("Extreme only", "differs", "differ", "only under the extreme prior"),
}


def batch_document(batch: Batch, title: str | None) -> Document:
    top = _headline(batch)
    failures = [
        [
            Paragraph(Strong(f"{file.path.name} was not analysed."), cause_for_readers(failure.message)),
            Paragraph(failure.message[:1200], style="note", audience=SCREEN),
        ]
        for file, failure in batch.failures.items()
    ]
    summary = Section(
        "summary",
        "Summary",
        Callout(top.tone, top.text, [Paragraph(sentence) for sentence in _sentences(batch)]),
        failures,
        _index(batch),
    )
    attached = {f"{name}.csv": table_csv(table) for name, table in batch.tables.items()}
    return Document(
        f"{title}: all networks" if title else "Sensitivity to priors across networks",
        [summary, _changes(batch), *PooledAgreement(batch).sections] if batch.digests else [summary],
        kicker="Bayesian network meta-analysis · pooled prior sensitivity report",
        subject="networks",
        files={f"tables/{name}": content for name, content in attached.items()},
        attached=attached,
    )


def summary_lines(batch: Batch) -> list[str]:
    failures = [f"Not analysed: {file.path.name}. {each.message}" for file, each in batch.failures.items()]
    return [f"{_headline(batch).text}.", *_sentences(batch), *failures]


def _headline(batch: Batch) -> Headline:
    failed: dict[str, set[State]] = {file.name: {"no-result"} for file in batch.failures}
    return pooled_headline({name: digest.states for name, digest in batch.digests.items()} | failed, "network")


def _families(batch: Batch) -> list[Family]:
    return [family for family in MODELS if any(family in digest.unsettled for digest in batch.digests.values())]


def _sentences(batch: Batch) -> Iterator[str]:
    digests = batch.digests.items()
    if failed := [name for name, digest in digests if digest.primary.status == "failed"]:
        yield f"The primary analysis did not converge in {join(failed)}."
    for family in _families(batch):
        for grade in UNSETTLED:
            found = {name: digest.unsettled[family][grade] for name, digest in digests if family in digest.unsettled}
            if total := sum(found.values()):
                _, one, many, rest = _WORDS[grade]
                places = join((f"{number:,} in {name}" for name, number in found.items() if number), 12)
                subject = f"{count(total, 'comparison')} {agree(total, one, many)} {rest}"
                yield f"In the {MODELS[family]} model, {subject}: {places}."
    if empty := [name for name, digest in digests if all(row.verdict == "not-estimable" for row in digest.verdicts)]:
        yield f"Zero cells leave no comparison estimable in {join(empty)}."


def _index(batch: Batch) -> Table:
    families = _families(batch)
    columns = [Column("Network", "name"), *map(Column, ("Trials", "Treatments", "Patients"))]
    columns += [Column(_WORDS[grade][0], group=capitalised(MODELS[each])) for each in families for grade in UNSETTLED]
    rows = []
    for name, digest in batch.digests.items():
        about = " · ".join(filter(None, (digest.outcome, digest.scale.abbreviation)))
        sizes = len(digest.network.studies), len(digest.network.treatments), digest.patients or math.nan
        found = (
            digest.unsettled[one][grade] if one in digest.unsettled else math.nan
            for one in families
            for grade in UNSETTLED
        )
        counts = (Cell(numbers.whole(number), number, strong=number > 0) for number in found)
        rows.append([Cell(name, below=about, below_label="outcome"), *map(count_cell, sizes), *counts])
    return make_table(columns, rows, print_rows=1000).titled(
        "index",
        "Comparisons that are not the same under every prior, by network",
        f"A comparison depends on the prior if {material_rule(past=False)}, and differs slightly if the priors differ "
        "by less. “Extreme only” counts those that only one deliberately extreme prior changes, and “not checked” "
        "those for which a prior gave no result or only one was fitted. Each network has a full report in the folder "
        "of its name. Where these counts are 0, conclusions may hold only because the data say little.",
        rest="networks.csv",
    )


def _changes(batch: Batch) -> Section:
    changed = [(name, each) for name, digest in batch.digests.items() for each in digest.changed]
    changed.sort(key=lambda change: (change[1].family != "cb", GRADES.index(change[1].grade)))
    rows: list[Cells] = [
        [
            Cell(name, below=MODELS[each.family], below_label="model"),
            versus(each.pair),
            each.line,
            capitalised(GRADE_NAMES[each.grade]),
            capitalised(each.fact),
            Cell(numbers.positive(each.tipping_tau), each.tipping_tau),
        ]
        for name, each in changed
    ]
    columns = [Column("Network", "name"), Column("Comparison", "name")]
    columns += [*(Column(heading, "text") for heading in ("Against", "Change", "Intervals")), Column("Tipping τ")]
    table = make_table(columns, rows, print_rows=60).titled(
        "sensitive",
        "Comparisons that differ between priors",
        "Counts of priors leave out the extreme one. The tipping τ is the SD between trials at which the interval "
        "reaches the line, in the contrast-based model.",
        rest="verdicts.csv",
    )
    return Section("sensitive", "Comparisons that change", table or Paragraph("No comparison changes with the prior."))
