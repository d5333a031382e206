"""Whether the report's sentences hold from seed to seed.

python benchmarks/sentences.py FOLDER [--seeds N] [--only IDS]

The results of each seed are kept in FOLDER, so that a run can be stopped and taken up again, and so that a change of
wording needs no new fit. A sentence may differ between seeds only in a count of priors or in a number's last digit.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from common import EXAMPLES

import nmareport
from nmareport.publish.sections import Bullets, Callout, Cautions, Facts, Paragraph, Section
from nmareport.publish.tables import Table
from nmareport.publish.text import Text, plain
from nmareport.report.document import report_document
from nmareport.results.stored import to_json

SETTINGS = {
    "stroke": {"outcome_type": "semi-objective", "events": "bad", "outcome": "Stroke"},
    "transplant": {"outcome_type": "mortality", "comparison_type": "drug-placebo", "events": "bad", "outcome": "Death"},
}
NUMBER = re.compile(r"(?<![\w.])[<>]?−?\d[\d,]*(?:\.\d+)?(?<!,)")
COUNT_OF_PRIORS = re.compile(r"\d+(?= of (?:the )?\d+ priors)")


def results_of(name: str, seed: int, folder: Path, only: str) -> nmareport.Results:
    file = folder / f"{name}-{only or 'all'}-{seed}.json"
    if not file.exists():
        results = nmareport.analyze(EXAMPLES / f"{name}.csv", seed=seed, only=only, quiet=True, **SETTINGS[name])
        file.write_bytes(to_json(results))
    return nmareport.load(file)


def texts(section: Section) -> Iterator[Text]:
    """The section's running text. The rows of page one's table count as sentences too."""
    for block in section.blocks:
        match block:
            case Paragraph():
                yield block.text
            case Callout():
                yield from (block.headline, *(paragraph.text for paragraph in block.paragraphs))
            case Cautions():
                yield from ([each.title, not block.brief and each.facts] for each in block.items)
            case Facts():
                yield from block.items.values()
            case Bullets():
                yield from block.items
            case Table(name="key"):
                words = [place for place, column in enumerate(block.columns) if column.kind in ("name", "text")]
                yield from (" | ".join(row.cells[place].text for place in words) for row in block.rows)


def changes(by_seed: list[list[str]]) -> Iterator[str]:
    """Describe each sentence that some seeds lack, and each number that moves by more than its last digit."""
    numbers: dict[tuple[str, int], list[list[str]]] = defaultdict(list)
    for sentences in by_seed:
        seen: Counter[str] = Counter()
        for sentence in (COUNT_OF_PRIORS.sub("N", each) for each in sentences):
            seen[form := NUMBER.sub("#", sentence)] += 1
            numbers[form, seen[form]].append(NUMBER.findall(sentence))
    for (form, _), found in numbers.items():
        if len(found) < len(by_seed):
            yield f"in {len(found)} of {len(by_seed)} seeds: {form}"
        for printed in zip(*found, strict=True):
            values = [float(re.sub("[<>,]", "", each).replace("−", "-")) for each in printed]
            last_digit = 10.0 ** -min(len(each.partition(".")[2]) for each in printed)
            # A whole number that is no percentage or risk counts something, and may not move at all.
            counted = last_digit == 1 and not re.search("%|per #", form)
            if max(values) - min(values) > (0 if counted else 9.5 * last_digit):
                yield f"from {min(values):g} to {max(values):g}: {form}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    folder, seeds = options.folder, range(1, options.seeds + 1)
    folder.mkdir(parents=True, exist_ok=True)
    for name in SETTINGS:
        by_section: dict[str, list[list[str]]] = defaultdict(list)
        for seed in seeds:
            for section in report_document(results_of(name, seed, folder, options.only)).sections:
                sentences = [each for text in texts(section) for each in re.split(r"(?<=\.) (?=[A-Z])", plain(text))]
                by_section[section.id].append(sentences)
        del by_section["record"]  # it names the seed
        print(f"{name}: {sum(len(found[0]) for found in by_section.values())} sentences, {len(seeds)} seeds")
        for section_id, by_seed in by_section.items():
            print("".join(f"  {section_id}, {change}\n" for change in changes(by_seed)), end="")
