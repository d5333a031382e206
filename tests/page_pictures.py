"""Takes the pictures of docs/tutorial-page.md, by following it: python tests/page_pictures.py"""

import io
import shutil
import tempfile
from pathlib import Path

from page_server import served
from PIL import Image
from playwright.sync_api import sync_playwright
from test_page_browser import press, saved

PICTURES = Path(__file__).parent.parent / "docs" / "page"


def take(tab, name, height, top=0):
    tab.wait_for_load_state("networkidle")
    tab.evaluate("for (const each of document.querySelectorAll('footer, #saved')) each.hidden = true")
    clip = {"x": 0, "y": top, "width": 1024, "height": height}
    picture = Image.open(io.BytesIO(tab.screenshot(clip=clip, full_page=True))).convert("RGB")
    picture.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        PICTURES / f"{name}.png", optimize=True
    )


def follow_the_tutorial(tab):
    take(tab, "start", 730)
    press(tab, "Parkinson's disease")
    take(tab, "data", 700)
    press(tab, "Continue")
    tab.get_by_role("radio").first.check()
    take(tab, "question", 560)
    press(tab, "Answer")
    press(tab, "Continue", "link")
    tab.get_by_label("Its name").fill("Off-time")
    tab.get_by_role("heading", level=1).click()
    take(tab, "outcomes", 600)
    press(tab, "Continue")
    for answer in ("Lower", "Signs or symptoms", "Any other area"):
        tab.get_by_role("radio", name=answer).check()
    tab.get_by_label("Unit", exact=True).fill("hours")
    tab.get_by_label("Smallest important effect").fill("1")
    tab.get_by_label("Reference treatment").select_option("Placebo")
    saved(tab)
    tab.reload()
    top = tab.get_by_role("heading", name="The prior").evaluate("heading => heading.offsetTop")
    take(tab, "plan", 860, top - 16)
    for button in ("Continue", "Continue", "Run the analysis"):
        press(tab, button)
    tab.wait_for_url("**/report", timeout=600_000)
    take(tab, "report", 800)


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, served(folder) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
        (page := browser.new_page(viewport={"width": 1024, "height": 768})).goto(server.address)
        follow_the_tutorial(page)
