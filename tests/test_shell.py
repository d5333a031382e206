"""Commands are run by a real shell: the POSIX one, or cmd.exe on Windows."""

import json
import subprocess
import sys

import pytest

from nmareport.shell import assignment, command_lines, quote

WORDS = [
    *("plain.csv", "étude 1.csv", "cb,ab", "tau ~ half-normal(sd=0.5)", "Crohn's", "95% CI", "a & b | c > d", ""),
    *('A "title" & more', "$HOME `x` $(x)", "rob!=high", "C:\\my data\\", "@risk", "#1", "a^b", "*"),
]


def test_each_word_arrives_as_it_is(tmp_path):
    (tmp_path / "show.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    words = [*WORDS, "%PATH%"]
    line = " ".join(map(quote, [sys.executable, "show.py", *words]))
    assert json.loads(subprocess.check_output(line, shell=True, cwd=tmp_path)) == words


def test_ordinary_text_needs_one_line_for_every_shell():
    lines = command_lines(["nmareport", "analyze", "my data.csv", "--only", "cb,ab", "--title", "Crohn's, 95% CI"])
    assert lines == {"": 'nmareport analyze "my data.csv" --only "cb,ab" --title "Crohn\'s, 95% CI"'}


@pytest.mark.parametrize(
    ("word", "posix", "cmd", "powershell"),
    [
        ("US$ (Crohn's)", """'US$ (Crohn'"'"'s)'""", '"US$ (Crohn\'s)"', "'US$ (Crohn''s)'"),
        ("“a” ’b", '"“a” ’b"', '"“a” ’b"', "'“a” ’’b'"),
        ("5%-9%", '"5%-9%"', '"5"%"-9"%""', '"5%-9%"'),
    ],
)
def test_other_text_gets_a_line_for_each(word, posix, cmd, powershell):
    assert command_lines([word]) == {"macOS and Linux": posix, "Command Prompt": cmd, "PowerShell": powershell}


def test_a_variable_is_set_as_written(tmp_path, monkeypatch):
    monkeypatch.setenv("PROMPT", "$P$G")
    (tmp_path / "show.py").write_text("import os; print(os.environ['NAME'])")
    line = f"{assignment('NAME', 'my folder')}&& {quote(sys.executable)} show.py"
    assert subprocess.check_output(line, shell=True, cwd=tmp_path, text=True) == "my folder\n"
