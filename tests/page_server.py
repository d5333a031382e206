"""Starts the page for a test, as `nmareport open` or in the test's own process, and fills in its forms."""

import html
import http.client
import io
import json
import os
import re
import subprocess
import sys
import time
import tomllib
from contextlib import contextmanager, suppress
from typing import ClassVar
from urllib.parse import urlencode, urlsplit

import jinja2
import psutil

from nmareport.page.app import create_app
from nmareport.page.server import shelf_for
from nmareport.resources import EXAMPLES

PARKINSON = (EXAMPLES / "parkinson.csv").read_bytes()
MEANS_PLAN = 'measure = "md"\nbetter = "lower"\noutcome_type = "signs-symptoms"\n'
TWO_OUTCOMES = b"""study,treatment,outcome,events,total,rob,year
Ames 2001,Placebo,Death,10,100,low,2001
Ames 2001,Alvo,Death,6,100,low,2001
Birk 2004,Placebo,Death,20,150,high,2004
Birk 2004,Brex,Death,12,140,high,2004
Cole 2009,Alvo,Death,9,90,low,2009
Cole 2009,Brex,Death,8,95,low,2009
Dunn 2012,Placebo,Death,14,80,low,2012
Dunn 2012,Alvo,Death,11,85,low,2012
Ames 2001,Placebo,Nausea,15,100,low,2001
Ames 2001,Alvo,Nausea,26,100,low,2001
Birk 2004,Placebo,Nausea,22,150,high,2004
Birk 2004,Brex,Nausea,31,140,high,2004
Cole 2009,Alvo,Nausea,19,90,low,2009
Cole 2009,Brex,Nausea,17,95,low,2009
"""


def review_in(folder, data, top="", outcome=MEANS_PLAN):
    """Write a review of one outcome, as a user of the command line would have it."""
    folder.mkdir(parents=True)
    (folder / "data.csv").write_bytes(data)
    (folder / "review.toml").write_text(f'data = "data.csv"\n{top}\n[[outcomes]]\nname = "First"\n{outcome}', "utf-8")
    return folder


def plan_in(folder):
    return tomllib.loads((folder / "review.toml").read_text("utf-8"))


def wait_until(is_so, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := is_so()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return found


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def text_of(page):
    """The words of a screen, without its markup."""
    return " ".join(html.unescape(re.sub(r"</?(bdi|b)>", "", re.sub(r"<(?!/?(bdi|b)>)[^>]*>", " ", page))).split())


class Server:
    """A running `nmareport open`. Every request goes to its own port on the loopback address."""

    def __init__(self, process, address):
        self.process, self.address = process, address
        self.port, self.root = urlsplit(address).port, urlsplit(address).path

    def request(self, method, path, body=None, **headers):
        """Return the status, the headers and the text. `path` is sent exactly as it is given."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        if isinstance(body, dict):
            body, headers["Content_Type"] = urlencode(body), "application/x-www-form-urlencoded"
        try:
            connection.request(method, path, body, {name.replace("_", "-"): text for name, text in headers.items()})
            response = connection.getresponse()
            return response.status, response.headers, response.read().decode(errors="replace")
        finally:
            connection.close()

    def visit(self, path="", form=None):
        """Follow redirects, and return the last address with its screen's words."""
        path = self.root + path
        status, headers, page = self.request("GET" if form is None else "POST", path, form)
        while status in (302, 303):
            status, headers, page = self.request("GET", path := headers["Location"])
        return path.removeprefix(self.root), text_of(page)

    @property
    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)


@contextmanager
def served(target, **environment):
    command = [sys.executable, "-m", "nmareport", "open", target, "--no-browser"]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=os.environ | environment, encoding="utf-8", **streams) as process:
        try:
            printed = process.stdout.readline() + process.stdout.readline()
            address = re.search(r"http://\S+", printed)
            assert address, printed
            yield Server(process, address[0])
        finally:
            process.kill()


class CompiledTemplates(jinja2.BytecodeCache):
    """Each test has an application of its own, and would otherwise spend most of its time compiling templates."""

    kept: ClassVar = {}

    def load_bytecode(self, bucket):
        bucket.code = self.kept.get(bucket.key)

    def dump_bytecode(self, bucket):
        self.kept[bucket.key] = bucket.code


class User:
    """Uses the page with no browser and no script, in this process."""

    def __init__(self, target):
        self.shelf = shelf_for(target)
        app = create_app(self.shelf)
        app.jinja_env.bytecode_cache = CompiledTemplates()
        self.client = app.test_client()

    def _land(self, response):
        self.status, self.page, self.text = response.status_code, response.text, text_of(response.text)
        self.path = response.request.path
        if self.path.startswith("/reviews/"):
            self.review = "/".join(self.path.split("/")[:3])
            self.folder = getattr(self.shelf.reviews.get(self.path.split("/")[2]), "path", None)
        return self

    def _address(self, path):
        return path if path.startswith("/") else f"{self.review}/{path}"

    def get(self, path="/"):
        return self._land(self.client.get(self._address(path), follow_redirects=True))

    def post(self, path, **form):
        return self._land(self.client.post(self._address(path), data=form, follow_redirects=True))

    def upload(self, content, name="sheet.csv", to="/", **form):
        return self.post(to, file=(io.BytesIO(content), name), **form)

    def save(self, button=None, **changes):
        """Send this screen's form as a browser would, with some of its fields changed."""
        shown = re.findall(r'name="was\.([^"]+)" value="([^"]*)"', self.page)
        was = {key: html.unescape(texts) for key, texts in shown}
        assert changes.keys() <= was.keys(), f"the screen has no field {changes.keys() - was.keys()}"
        form = {f"was.{key}": texts for key, texts in was.items()} | {key: json.loads(was[key]) for key in was}
        return self.post(self.path, **form | changes | (button or {}))

    def go_on(self, **changes):
        return self.save({"go_on": ""}, **changes)

    def answer(self, words):
        """Answer the question on the screen with the first choice that has these words."""
        choices = re.findall(r'name="choice" value="(\d+)" required><span>(.*?)</span>', self.page, re.DOTALL)
        number = next(number for number, label in choices if words in html.unescape(label))
        return self.post("questions", question=self.value_of("question"), choice=number)

    def value_of(self, name):
        return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', self.page)[1])

    @property
    def outcome_ids(self):
        return re.findall(r'name="tick\.(\w+)"', self.page)

    def in_another_tab(self):
        tab = object.__new__(User)
        tab.__dict__.update(self.__dict__)
        return tab
