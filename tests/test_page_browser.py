"""The page in Chromium, from the upload to the downloads."""

import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import docx
import pypdf
import pytest
from page_server import PARKINSON, TWO_OUTCOMES, plan_in, review_in, served, wait_until

from nmareport.resources import EXAMPLES

pytestmark = [pytest.mark.pdf, pytest.mark.slow]
RUN_MILLISECONDS = 600_000


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    return tmp_path_factory.mktemp("reviews")


@pytest.fixture(scope="module")
def server(shelf):
    with served(shelf) as running:
        yield running


@contextmanager
def tabs_on(browser, server, **options):
    """Gives a function that opens a tab. Afterwards checks that nothing was asked of any other address."""
    context = browser.new_context(viewport={"width": 1024, "height": 768}, **options)
    context.set_default_timeout(30_000)
    surprises = []
    context.on("request", lambda sent: sent.url.startswith((server.address, "data:")) or surprises.append(sent.url))
    context.on("weberror", lambda error: surprises.append(error.error))
    context.on("dialog", surprises.append)
    context.on("console", lambda said: "Content Security Policy" in said.text and surprises.append(said.text))

    def open_tab(path=""):
        (tab := context.new_page()).goto(server.address + path)
        return tab

    yield open_tab
    context.close()
    assert surprises == []


def press(tab, name, role="button"):
    with tab.expect_navigation():
        tab.get_by_role(role, name=name).first.click()


def upload(tab, file):
    with tab.expect_navigation(), tab.expect_file_chooser() as chooser:
        tab.get_by_label("Choose a file").click()
        chooser.value.set_files(file)


def saved(tab):
    tab.evaluate("async () => { await queue }")


def check_accessibility(tab):
    from axe_playwright_python.sync_playwright import Axe

    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    found = Axe().run(tab, options={"iframes": False, "resultTypes": ["violations"]}).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def check_downloads(tab, folder, words, scratch):
    """The documents are this review's, and its tables are those that the command makes of the same review.toml."""
    files = {}
    for kind in ("the PDF", "the Word file", "everything"):
        with tab.expect_download() as download:
            tab.get_by_role("link", name=f"Download {kind}").click()
        download.value.save_as(files.setdefault(kind, scratch / download.value.suggested_filename))
    assert words in " ".join(pypdf.PdfReader(files["the PDF"]).pages[0].extract_text().split())
    assert any(words in paragraph.text for paragraph in docx.Document(files["the Word file"]).paragraphs)

    zipfile.ZipFile(files["everything"]).extractall(scratch)
    copy = scratch / folder.name
    shutil.move(copy / "review-report", scratch / "by-page")
    plan = (copy / "review.toml").read_text("utf-8")
    assert plan == (folder / "review.toml").read_text("utf-8")
    (copy / "review.toml").write_text('format = ["xlsx"]\n' + plan, "utf-8")  # the quickest, as only tables count
    subprocess.run([sys.executable, "-m", "nmareport", "review", copy / "review.toml", "--quiet"], check=True)
    by_page, by_command = (
        {file.name: file.read_bytes() for file in (out / "tables").iterdir()}
        for out in (scratch / "by-page", copy / "review-report")
    )
    assert "effects.csv" in by_page and by_page == by_command
    return by_page


def test_means_go_from_upload_to_documents_by_keyboard_alone_and_with_no_toolchain(browser, tmp_path):
    def reach(role, name):
        """Press Tab until this control has the focus."""
        control = tab.get_by_role(role, name=name).first
        for _ in range(80):
            if control.evaluate("control => control === document.activeElement"):
                return
            tab.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach {name}")

    def enter(role, name):
        reach(role, name)
        check_accessibility(tab)
        reach(role, name)
        with tab.expect_navigation():
            tab.keyboard.press("Enter")

    def choose(first_radio, *keys):
        reach("radio", first_radio)
        for key in keys:
            tab.keyboard.press(key)
        saved(tab)

    no_stan = {"NMAREPORT_CACHE": str(tmp_path / "cache"), "NMAREPORT_TOOLCHAIN": ""}
    with served(tmp_path / "shelf", **no_stan) as server, tabs_on(browser, server) as open_tab:
        tab = open_tab()
        check_accessibility(tab)
        reach("button", "Choose a file")
        with tab.expect_navigation():
            with tab.expect_file_chooser() as chooser:
                tab.keyboard.press("Space")
            chooser.value.set_files(EXAMPLES / "parkinson.csv")
        enter("button", "Continue")
        choose("", "Space")  # mean differences
        enter("button", "Answer")
        enter("link", "Continue")
        reach("textbox", "Its name")
        tab.keyboard.type("Off-time")
        enter("button", "Continue")
        choose("Higher", "ArrowDown")
        choose("obstetric", *["ArrowDown"] * 4)
        choose("Any other area", "Space")
        reach("combobox", "Reference treatment")
        tab.keyboard.type("Pl")
        enter("button", "Continue")
        enter("button", "Continue")
        enter("button", "Run the analysis")
        check_accessibility(tab)
        tab.wait_for_url("**/report", timeout=RUN_MILLISECONDS)
        check_accessibility(tab)
        assert "Pramipexole" in tab.frame_locator("iframe").locator("main").inner_text()
        folder = tmp_path / "shelf" / "parkinson"
        check_downloads(tab, folder, "Off-time", tmp_path)
    expected = {"measure": "md", "better": "lower", "outcome_type": "signs-symptoms", "reference": "Placebo"}
    assert plan_in(folder)["outcomes"][0].items() >= expected.items()
    assert not list((tmp_path / "cache").glob("toolchain/[cp][mr]*"))  # neither CmdStan nor the programs


@pytest.mark.stan
def test_counts_go_from_upload_to_documents_past_a_reload_and_a_closed_tab(browser, server, shelf, tmp_path):
    with tabs_on(browser, server) as open_tab:
        tab = open_tab()
        upload(tab, EXAMPLES / "copd.csv")
        press(tab, "Continue")
        tab.get_by_label("Its name").fill("Death")
        press(tab, "Continue")
        tab.get_by_label("Bad, such as").check()
        tab.get_by_label("Death from any cause").check()
        saved(tab)
        tab.reload()
        assert tab.get_by_label("Death from any cause").is_checked()
        tab.get_by_text("More options").click()
        tab.get_by_label("Priors to fit 1").select_option("cb")
        saved(tab)
        tab.get_by_label("Smallest important effect").fill("1.2")  # and the tab is closed before the field is left
        tab.close(run_before_unload=True)
        wait_until(lambda: plan_in(shelf / "copd")["outcomes"][0].get("threshold") == [1.2], seconds=30)

        tab = open_tab()
        press(tab, "copd", "link")
        assert tab.get_by_label("Smallest important effect").input_value() == "1.2"
        for button in ("Continue", "Continue", "Run the analysis"):
            press(tab, button)
        tab.reload()
        assert tab.get_by_role("heading", level=1).inner_text() == "Running"
        tab.close()
        wait_until((shelf / "copd" / "review-report" / "report.pdf").exists, RUN_MILLISECONDS / 1000)
        tab = open_tab("reviews/copd/run?watch=1")
        tab.wait_for_url("**/report")
        check_downloads(tab, shelf / "copd", "Death", tmp_path)


@pytest.mark.stan
def test_a_review_with_a_variant_a_covariate_and_risk_of_bias(browser, server, shelf, tmp_path):
    with tabs_on(browser, server) as open_tab:
        tab = open_tab()
        upload(tab, EXAMPLES / "invented.csv")
        press(tab, "Continue")
        press(tab, "Continue")
        for answer in ("Risk ratio", "Bad, such as", "An event that needs little judgement"):
            tab.get_by_role("radio", name=answer).check()
        saved(tab)
        tab.get_by_label("Key comparisons 1", exact=True).select_option("Alvex")
        press(tab, "Continue")
        tab.get_by_label("Title").fill("An invented review")
        tab.get_by_role("combobox", name="Risk of bias").select_option("risk_of_bias")
        tab.get_by_role("checkbox", name="setting").check()
        tab.get_by_label("Planned sensitivity analyses").fill("In hospital")
        press(tab, "Add a variant")
        tab.get_by_label("Rows to keep 1").select_option(label="Only trials whose setting is hospital")
        saved(tab)
        assert "of its 16 trials" in tab.inner_text("#sizes")
        check_accessibility(tab)
        press(tab, "Done")
        assert "In hospital" in tab.inner_text("#protocol")
        press(tab, "Continue")
        press(tab, "Run the analysis")
        tab.wait_for_url("**/report", timeout=RUN_MILLISECONDS)
        tables = check_downloads(tab, shelf / "invented", "An invented review", tmp_path)
    assert b"In hospital" in tables["effects.csv"] and b"setting" in tables["regression.csv"]
    assert b"within-study-bias" in tables["certainty.csv"]


def test_faults_are_shown_above_a_form_that_keeps_what_was_typed(browser, tmp_path):
    folder = review_in(tmp_path / "review", PARKINSON)
    (tmp_path / "letter.docx").write_text("Dear editor")
    with served(folder) as server, tabs_on(browser, server) as open_tab:
        tab = open_tab()
        tab.get_by_label("Use a corrected spreadsheet").set_input_files(tmp_path / "letter.docx")
        assert "is not a spreadsheet" in tab.get_by_role("alert").inner_text()
        check_accessibility(tab)
        press(tab, "Plan", "link")
        tab.get_by_label("Smallest important effect").fill("one hour")
        press(tab, "Continue")
        assert tab.evaluate("document.activeElement.name") == "threshold"
        check_accessibility(tab)

        server.process.kill()
        tab.get_by_label("Smallest important effect").fill("1")
        tab.get_by_role("button", name="Continue").click()
        assert "nmareport has stopped" in tab.get_by_role("alert").first.inner_text()
        assert str(folder) in tab.inner_text("#trouble")
        assert tab.get_by_label("Smallest important effect").input_value() == "1"


def test_the_page_works_without_its_script(browser, server, shelf):
    with tabs_on(browser, server, java_script_enabled=False) as open_tab:
        tab = open_tab()
        sheet = {"name": "plain.csv", "mimeType": "text/csv", "buffer": TWO_OUTCOMES}
        tab.get_by_label("Choose a file").set_input_files(sheet)
        for button in ("Send the chosen file", "Continue", "Continue"):
            press(tab, button)
        tab.get_by_label("Bad, such as").check()
        tab.get_by_label("Death from any cause").check()
        press(tab, "Continue")
        assert tab.get_by_role("heading", level=1).inner_text() == "Plan for Nausea"
    assert plan_in(shelf / "plain")["outcomes"][0]["outcome_type"] == "mortality"
