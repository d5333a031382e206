"""Step 5: starts the review in a process of its own, shows how far it has come, and stops it."""

from flask import request
from werkzeug.wrappers import Response as Redirect

from nmareport.page.background import Background
from nmareport.page.editing import plain, put
from nmareport.page.steps.common import Screen, folder, go, overview, shelf, show, steps
from nmareport.page.steps.plan import unfinished_screen
from nmareport.reviews.protocol import BLANK
from nmareport.runtime.progress import duration


@steps.get("/run")
def run() -> Screen:
    review = folder()
    news = review.run.news if review.run else None
    if news and news.state == "running":
        toolchain = shelf().toolchain  # while that is at work, the run only waits for it
        remark = toolchain.news.remark if toolchain and toolchain.running else news.remark
        return show("run", "running.html", news=news, remark=remark, duration=duration)
    if news and news.state == "done" and "watch" in request.args:
        return go("report")
    if not (news and news.state == "failed") and (unfinished := unfinished_screen(overview())):
        return unfinished
    return show("run", news=news, is_current=review.report_is_current(overview().answers.files))


@steps.post("/run")
def start() -> Redirect:
    review = folder()
    if review.run and review.run.running:
        return go("run", watch=1)
    if unfinished := unfinished_screen(overview()):
        return unfinished
    with review.editing() as answers:  # the blanks that are left are optional, so they take their defaults
        for table in answers.tables:
            for key in [key for key, value in plain(table).items() if value == BLANK]:
                put(table, key, None)
    toolchain = shelf().toolchain
    if toolchain and toolchain.news.state == "failed":  # the run tries again, and says so itself if it fails
        toolchain.news.state = "stopped"
    review.run = Background("review", str(review.file))
    return go("run", watch=1)


@steps.post("/run/stop")
def stop() -> Redirect:
    if work := folder().run:
        work.stop()
    return go("run")
