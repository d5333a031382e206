"""Made-up networks that need no sampler, and the words of their reports, read without drawing any figure."""

import dataclasses
import re
from functools import cache

import numpy as np
import pandas as pd

import nmareport
from nmareport.publish.outline import Outline
from nmareport.publish.pasting import text_for_paper
from nmareport.publish.sections import (
    READERS,
    SCREEN,
    Bullets,
    Callout,
    Cautions,
    Chart,
    Facts,
    Heading,
    Numbered,
    Paragraph,
    References,
    See,
)
from nmareport.publish.tables import Table
from nmareport.publish.text import plain, spans
from nmareport.report.document import report_document
from nmareport.report.summary.actions import cautions
from nmareport.report.view import View

document_of = cache(report_document)


def analyse(data, **settings):
    return nmareport.analyze(data, quiet=True, jobs=1, **settings)


def exact(*studies, se=0.1, **settings):
    """From one (treatment, comparator, log odds ratio) for each study, or a list of them."""
    rows = [
        (f"S{number}", *contrast, se + number / 1000)
        for number, study in enumerate(studies, 1)
        for contrast in (study if isinstance(study, list) else [study])
    ]
    data = pd.DataFrame(rows, columns=["study", "treatment", "comparator", "estimate", "se"])
    return analyse(data, **{"measure": "log-or", "confirm": "scale=estimate", **settings})


def star(**settings):
    """B lowers the odds of A, C does nothing, and both are well replicated."""
    spread = np.linspace(-0.1, 0.1, 6)
    return exact(*(("B", "A", each - 1) for each in spread), *(("C", "A", each) for each in spread), **settings)


def changed(results, **tables):
    return dataclasses.replace(results, tables=results.tables | tables)


def block_text(block, audience):
    match block:
        case Paragraph() | Heading():
            return block.text
        case Bullets():
            return block.items
        case Facts():
            return [[label, text] for label, text in block.items.items() if spans(text)]
        case Callout():
            return [block.headline, [each.text for each in block.paragraphs if audience in (each.audience or audience)]]
        case Cautions():
            return [
                [
                    each.title,
                    See(each.section, "Details") if block.brief else each.facts,
                    audience != READERS and each.advice,
                ]
                for each in block.items
            ]
        case Chart():
            return [f"{block.title}.", block.legend]
        case Table():
            cells = [
                [cell.text, cell.below, [See(*link) for link in cell.see]] for row in block.rows for cell in row.cells
            ]
            return [f"{block.title}.", block.legend, [column.heading for column in block.columns], cells]
        case References():
            return block.entries


def report_text(results, audience=SCREEN, section=None):
    """The whole report, or what the READERS of the PDF see. Whatever the case, it has no raw value or dead link."""
    document = document_of(results)
    outline, sections = Outline(document), [each for each in document.sections if section in (None, each.id)]
    parts = spans([block_text(block, audience) for each in sections for block in each.blocks_for(audience)])
    reachable = outline.anchors(READERS if audience == READERS else SCREEN)
    assert {part.anchor for part in parts if isinstance(part, See | Numbered)} - reachable == set()
    text = " ".join(plain(parts, outline.label).split())
    assert re.findall(r"\b(?:nan|inf|None(?! of| was))\b", text) == []
    return text


def table_of(results, name):
    blocks = Outline(document_of(results)).blocks()
    return next((block for block in blocks if isinstance(block, Table) and block.name == name), None)


def paper(results):
    return text_for_paper(document_of(results))


def titles(results):
    """The titles of page one's warnings."""
    return [caution.title for caution in cautions(View(results))]
