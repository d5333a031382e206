"""The process that does the page's long work: `python -m nmareport.page.worker toolchain`, or `... review FILE`.

It writes its news to standard output. When that fails, the server has gone or has pressed Stop, and the work ends.
"""

import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil
from filelock import FileLock, Timeout

from nmareport.errors import NmaReportError, explanation
from nmareport.page.background import News
from nmareport.reviews.status import Status

_SECONDS_BETWEEN_NEWS = 0.25
_SECONDS_TO_TIDY_UP = 3


class _Reporter(logging.Handler):
    """Collects the news, from the log among other things, and sends it to the server."""

    def __init__(self) -> None:
        super().__init__()
        self.news = News()
        # No library and no sampler may write to the server's pipe, or hold it open.
        self._pipe = os.fdopen(os.dup(1), "wb", buffering=0)
        os.dup2(2, 1)
        self._family: set[psutil.Process] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self.news.warnings.append(record.getMessage())
        else:
            self.news.remark = record.getMessage()

    def watch(self, status: Status) -> None:
        self.news.status = status

    def keep_sending(self) -> None:
        with suppress(OSError):
            while True:
                self._pipe.write(msgspec.json.encode(self.news) + b"\n")
                if self.news.state != "running":
                    return
                time.sleep(_SECONDS_BETWEEN_NEWS)
        # A compiler whose parent ends is no longer our descendant, so they are listed first.
        self._family.update(psutil.Process().children(recursive=True))
        # As after Ctrl-C, the work clears its temporary files away and keeps the earlier report.
        signal.raise_signal(signal.SIGINT)
        time.sleep(_SECONDS_TO_TIDY_UP)
        self.leave()

    def leave(self) -> None:
        for process in {*self._family, *psutil.Process().children(recursive=True)}:
            with suppress(psutil.Error):
                process.kill()
        os._exit(0)


def _get_toolchain() -> None:
    from nmareport.runtime.readiness import get_ready

    get_ready(sampler=True, formats=["pdf"])


def _run_review(file: Path, reporter: _Reporter) -> None:
    from nmareport.page.folder import ReviewFolder
    from nmareport.reviews.api import run_review

    folder = ReviewFolder(file)
    try:
        # It waits for a run whose server was killed a moment ago.
        lock = FileLock(folder.own_file("run.lock")).acquire(timeout=2 * _SECONDS_TO_TIDY_UP)
    except Timeout:
        raise NmaReportError("Another nmareport is running this review. Wait for it, or stop it on its page.") from None
    with lock, folder.dating_the_report():
        run_review(file, reporter.watch)


def main(task: str, file: str = "") -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a server in the background ignores it, and so would we
    reporter, log = _Reporter(), logging.getLogger("nmareport")
    log.addHandler(reporter)
    log.setLevel(logging.INFO)
    sender = threading.Thread(target=reporter.keep_sending, daemon=True)
    try:
        sender.start()
        try:
            _get_toolchain() if task == "toolchain" else _run_review(Path(file), reporter)
            reporter.news.state = "done"
        except KeyboardInterrupt:
            reporter.news.state = "stopped"
        except Exception as error:
            reporter.news = msgspec.structs.replace(reporter.news, state="failed", problem=explanation(error))
        sender.join(2 * _SECONDS_BETWEEN_NEWS + 0.5)
    finally:
        reporter.leave()


if __name__ == "__main__":
    main(*sys.argv[1:])
