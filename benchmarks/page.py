"""How long each step of `nmareport open` takes to answer, in Chromium, for linde2015 and for a sheet of 5,000 rows.

A step's time runs from the click until its screen can be used. It includes saving the answers and reading the data
again. The figures, which arrive afterwards, are timed on their own.
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from common import EXAMPLES
from playwright.sync_api import Page, sync_playwright

NOTE_PAUSES = """
    window.longestPause = 0;
    new PerformanceObserver((tasks) => {
        for (const task of tasks.getEntries()) longestPause = Math.max(longestPause, task.duration);
    }).observe({ type: "longtask", buffered: true });
"""


def long_sheet(file: Path) -> Path:
    draw = random.Random(1)
    rows = [
        f"Trial {trial},Drug {drug},{draw.randint(5, 40)},{draw.randint(60, 700)},{1980 + trial % 40}"
        for trial in range(2500)
        for drug in draw.sample(range(30), 2)
    ]
    file.write_text("\n".join(["study,treatment,events,total,year", *rows]))
    return file


def go_through(page: Page, server: psutil.Process, file: Path) -> None:
    @contextmanager
    def timed(step: str) -> Iterator[None]:
        began, spent = time.perf_counter(), sum(server.cpu_times()[:2])
        yield
        seconds, spent = time.perf_counter() - began, sum(server.cpu_times()[:2]) - spent
        print(f"  {step:<26}{seconds:>8.2f}{spent:>14.2f}{page.evaluate('longestPause') / 1000:>16.2f}")

    def press(step: str, name: str = "Continue", role: str = "button") -> None:
        control = page.get_by_role(role, name=name).first.element_handle()
        with timed(step), page.expect_navigation(wait_until="domcontentloaded"):
            control.dispatch_event("click")

    def await_figures(step: str) -> None:
        with timed(step):
            page.evaluate("Promise.all([...document.images].map(each => (each.loading = 'eager', each.decode())))")

    print(f"{file.name:<28}{'seconds':>8}{'server’s CPU':>14}{'longest pause':>16}")
    with timed("Data"), page.expect_navigation(wait_until="domcontentloaded"):
        page.get_by_label("Choose a file").set_input_files(file)
    press("Questions", "Questions", "link")
    press("Outcomes", "Continue", "link")
    await_figures("  its graphs")
    for box in page.get_by_role("checkbox", name="Analyse").all():
        box.check()
    page.evaluate("async () => { await queue }")
    press("Plan")
    while page.get_by_label("Bad, such as").count():
        await_figures("  its prior")
        page.get_by_label("Bad, such as").check()
        page.evaluate("async () => { await queue }")
        answer = page.get_by_label("An outcome that patients").element_handle()
        with timed("  saving an answer"):
            answer.evaluate("async (answer) => { answer.click(); await queue }")
        press("Plan, next screen")
    press("Run")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        command = [sys.executable, "-m", "nmareport", "open", Path(scratch) / "reviews", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = re.search(r"http://\S+", server.stdout.readline() + server.stdout.readline())[0]
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.add_init_script(NOTE_PAUSES)
                for file in (EXAMPLES / "linde2015.csv", long_sheet(Path(scratch) / "5000-rows.csv")):
                    page.goto(address)
                    go_through(page, psutil.Process(server.pid), file)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
