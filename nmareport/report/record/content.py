"""The command that repeats a run, and the record of what it was run with."""

import msgspec

from nmareport.publish.sections import Code, Facts, Paragraph, Section
from nmareport.report.view import View
from nmareport.settings import Settings, as_options
from nmareport.shell import command_lines


def build(view: View) -> Section:
    source, defaults = view.network.source, msgspec.structs.asdict(Settings())
    # The seed is given even where it is the default, in case a later release has another.
    given = {
        name: value
        for name, value in msgspec.structs.asdict(view.settings).items()
        if value != defaults[name] or name == "seed"
    }
    data = f"./{source.name}" if source.name.startswith("-") else source.name
    commands = [
        [Paragraph(shell and f"{shell}:", style="note"), Paragraph(line, style="command")]
        for shell, line in command_lines(["nmareport", "analyze", data, *as_options(given)]).items()
    ]
    introduction = Paragraph(
        "With the same data and versions, this command gives the same numbers. So does the file settings.toml, given "
        "to",
        Code("--config"),
        ".",
    )
    facts = {
        "Seed": str(view.settings.seed),
        "Data SHA-256": source.sha256,
        "Versions": ", ".join(f"{name}\u00a0{number}" for name, number in view.run.versions.items()),
        "Files": [
            "The output folder has the data and the CSV files named in this report under tables/, and each figure "
            "under figures/.",
            "pdf" in view.settings.format and "The tables and the settings are also attached to the PDF.",
        ],
    }
    return Section("record", "Repeating the run", introduction, commands, Facts(facts), appendix=True)
