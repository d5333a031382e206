"""The tutorial's commands run, and lead to what it describes."""

import re
import shlex
import shutil

from click.testing import CliRunner
from report_files import ROOT, exported

from nmareport.cli import main


def test_the_tutorial(stroke, tmp_path, monkeypatch):
    """`stroke` leaves its fits in the cache."""
    tutorial = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    commands = re.findall(r"```sh\n(.*?)```", tutorial.replace("\\\n", ""), re.DOTALL)
    assert len(commands) >= 3
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    printed = ""
    for command in commands:
        program, *arguments = shlex.split(command)
        result = CliRunner().invoke(main, arguments)
        assert (program, result.exit_code) == ("nmareport", 0), result.output
        printed += result.stdout

    first = tmp_path / "stroke-report"
    verdicts = exported(first, "verdicts").query("family == 'cb'").set_index(["treatment", "comparator"])
    assert verdicts["verdict"]["Aspirin", "VKAs"] == "robust"
    assert verdicts["verdict"]["Aspirin+Clopidogrel", "Apixaban"] == "sensitive"
    assert "only under inverse-gamma(0.1, 0.1)" in printed
    report = (first / "report.html").read_text("utf-8")
    warnings = re.findall(r"^\| \*\*(.*?)\*\* \|", tutorial, re.MULTILINE)
    assert len(warnings) >= 3
    assert [title for title in warnings if title not in report] == []
    assert "Our primary heterogeneity prior" in (tmp_path / "stroke-final" / "text-for-paper.txt").read_text("utf-8")
