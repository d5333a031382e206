"""The page serves one user, from one folder. The guards are tried on a server that these tests start."""

import os
import tempfile

import psutil
import pytest
from page_server import PARKINSON, TWO_OUTCOMES, User, plan_in, review_in, served

from nmareport.page.steps import plan
from nmareport.publish.manifest import write_manifest
from nmareport.reading import limits

SECRET = "not for the page"
MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture(autouse=True)
def no_toolchain(monkeypatch):
    monkeypatch.setattr(plan, "Background", lambda task: None)


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    place = tmp_path_factory.mktemp("page")
    (place / "secret.txt").write_text(SECRET)
    report = review_in(place / "shelf" / "mine", PARKINSON) / "review-report"
    report.mkdir()
    (report / "report.html").write_text("<p>The report")
    write_manifest(report)
    return place


@pytest.fixture(scope="module")
def server(place):
    with served(place / "shelf") as running:
        yield running


def files_under(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_it_listens_on_the_loopback_address_alone(server):
    assert server.address.startswith("http://127.0.0.1:")
    if os.name != "nt":  # Wine does not list a process's sockets
        sockets = psutil.Process(server.process.pid).net_connections()
        assert {each.laddr for each in sockets if each.status == "LISTEN"} == {("127.0.0.1", server.port)}


@pytest.mark.parametrize("path", ["", "reviews/mine/data", "assets/page.css", "reviews/mine/report/files/report.html"])
def test_nothing_is_served_without_the_token(server, path):
    token = server.root.strip("/")
    assert len(token) >= 32
    assert server.request("GET", f"/{token}/{path}")[0] == 200
    for wrong in ("/", f"/{token[:-1]}/", f"/{token}x/", "/%C3%A9/", f"/x/{token}/"):
        status, _, text = server.request("GET", wrong + path)
        assert (status, token in text) == (403, False)


def test_another_host_is_refused(server):
    assert server.request("GET", server.root, Host=f"localhost:{server.port}")[0] == 200
    for host in (f"other.example:{server.port}", f"127.0.0.1.other.example:{server.port}", "127.0.0.1", ""):
        assert server.request("GET", server.root, Host=host)[0] == 403


def test_another_site_changes_nothing(server, place):
    def retitled(**headers):
        form = {"was.title": '[""]', "title": "Changed"}
        status = server.request("POST", f"{server.root}reviews/mine/plan/review", form, **headers)[0]
        return status, plan_in(place / "shelf" / "mine").get("title")

    for origin in ("https://other.example", "null", f"http://127.0.0.1:{server.port + 1}"):
        assert retitled(Origin=origin) == (403, None)
    assert retitled(Sec_Fetch_Site="cross-site") == retitled(Sec_Fetch_Site="same-site") == (403, None)
    assert retitled(Origin=f"http://127.0.0.1:{server.port}", Sec_Fetch_Site="same-origin") == (303, "Changed")


def test_the_browser_is_told_to_load_and_to_tell_nothing_elsewhere(server):
    headers = server.request("GET", server.root)[1]
    assert headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert (headers["Referrer-Policy"], headers["Set-Cookie"]) == ("same-origin", None)
    policy = server.request("GET", f"{server.root}reviews/mine/report/files/report.html")[1]["Content-Security-Policy"]
    assert policy.startswith("sandbox ") and "allow-same-origin" not in policy


@pytest.mark.parametrize(
    "path",
    [
        "reviews/mine/report/files/../../../secret.txt",
        "reviews/mine/report/files/..%2F..%2F..%2Fsecret.txt",
        "reviews/mine/report/files/..%5C..%5C..%5Csecret.txt",
        "reviews/mine/report/files/%00",
        "reviews/../report/files/secret.txt",
        "reviews/%2E%2E/data",
        "assets/..%2Freport.css",
        "assets/base.html",
    ],
)
def test_no_address_leads_out_of_the_reviews_folder(server, path):
    status, _, text = server.request("GET", server.root + path)
    assert (status, SECRET in text, "Traceback" in text) == (404, False, False)


@pytest.mark.skipif(os.name == "nt", reason="a link takes a privilege on Windows")
def test_no_link_leads_out_of_the_reviews_folder(server, place):
    (place / "shelf" / "mine" / "review-report" / "link.txt").symlink_to(place / "secret.txt")
    (place / "shelf" / "linked").symlink_to(review_in(place / "elsewhere", PARKINSON))
    assert server.request("GET", f"{server.root}reviews/mine/report/files/link.txt")[0] == 404
    assert server.request("GET", f"{server.root}reviews/linked/data")[0] == 404
    status, _, archive = server.request("GET", f"{server.root}reviews/mine/report/all.zip")
    assert (status, "mine/review-report/report.html" in archive, "link.txt" in archive) == (200, True, False)


@pytest.mark.parametrize("line", ['data = "../outside.csv"', 'trials = "../outside.csv"'])
def test_a_file_outside_the_folder_is_not_read_but_can_be_copied_in(tmp_path, line):
    (tmp_path / "outside.csv").write_bytes(PARKINSON.replace(b"Placebo", b"Unseen"))
    folder = review_in(tmp_path / "review", PARKINSON, outcome=f'measure = "md"\n{line}\n')
    user = User(folder).get()
    for step in ("data", "questions", "outcomes", "plan", "run"):
        assert "../outside.csv , which is not in the review’s folder" in user.get(step).text
    assert user.post("run").status == 422
    user.upload(PARKINSON, "copy.csv", "data/upload", replaces="../outside.csv")
    assert plan_in(folder)["outcomes"][0][line.split()[0]] == "copy.csv"


@pytest.mark.parametrize("name", ["../../escaped.csv", "..\\..\\escaped.csv", "/escaped.csv", "con.csv", "...csv"])
def test_an_uploads_name_is_never_a_path(tmp_path, name):
    user = User(tmp_path / "a" / "b" / "shelf").upload(TWO_OUTCOMES, name)
    assert user.status == 200
    assert user.folder.parent == tmp_path / "a" / "b" / "shelf"
    assert all(file.is_relative_to(user.folder) for file in files_under(tmp_path))
    assert (user.folder / plan_in(user.folder)["data"]).read_bytes() == TWO_OUTCOMES


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("letter.docx", b"PK\x03\x04", "is not a spreadsheet"),
        ("picture.xlsx", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), ""),
        ("big.csv", b"a,b\n" * (limits.FILE_BYTES // 4 + 1), "larger than 20 MB"),
        ("bigger.csv", b"a,b\n" * (limits.FILE_BYTES // 3), "larger than 20 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_refused_is_stored_nowhere(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "no temporary folder"))
    boundary = f'--x\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'.encode()
    response = User(tmp_path / "shelf").client.post(
        "/", data=boundary + content + b"\r\n--x--\r\n", content_type="multipart/form-data; boundary=x"
    )
    assert response.status_code in (413, 422) and cause in response.text
    assert list(tmp_path.iterdir()) == []


def test_names_that_hold_markup_stay_text(tmp_path):
    quoted = '"' + MARKUP.replace('"', '""') + '"'
    sheet = TWO_OUTCOMES.decode().replace("Alvo", quoted).replace("Ames 2001", quoted).replace("Nausea", quoted)
    user = User(tmp_path).upload(sheet.replace("rob", quoted).encode(), "<img src=x>.csv")
    screens = [user.page, user.get("questions").page, user.get("outcomes").page]
    user.go_on(**{f"name.{user.outcome_ids[0]}": f"{MARKUP} 1"})
    screens += [user.page, user.go_on(events="bad", outcome_type="mortality", reference=MARKUP, threshold=MARKUP).page]
    user.go_on(threshold="").go_on(events="bad", outcome_type="subjective", rationale=MARKUP)
    screens += [user.save(title=MARKUP).page, user.save({"add_variant": "", "variant": MARKUP}).page]
    screens += [user.save({"go_on": "", "name": MARKUP}, exclude_study=MARKUP).page, user.go_on().page]
    assert user.path.endswith("/run")
    for screen in screens:
        assert "&lt;img src=x" in screen and "<img src=x" not in screen
    graph = user.get("outcomes").page.partition('<img src="')[2].partition('"')[0]
    assert "&lt;img src=x" in user.get(graph).page and "<img" not in user.page


def test_the_users_own_spreadsheet_is_never_changed(tmp_path):
    (own := tmp_path / "trials.csv").write_bytes(TWO_OUTCOMES)
    user = User(own).get()
    user.upload(TWO_OUTCOMES.replace(b",6,", b",7,"), "trials.csv", "data/upload", replaces="trials.csv")
    assert user.folder == tmp_path / "trials-review"
    assert own.read_bytes() == (user.folder / "trials.csv").read_bytes() == TWO_OUTCOMES
    assert plan_in(user.folder)["data"] == "trials-2.csv"


def test_a_fault_of_ours_shows_no_traceback(tmp_path, monkeypatch):
    user = User(review_in(tmp_path / "review", PARKINSON)).get()
    monkeypatch.setattr(plan, "_to_plan", lambda now: 1 / 0)
    assert "This is a fault in nmareport (ZeroDivisionError" in user.get("plan").text
    assert (user.status, "Traceback" in user.page, ".py" in user.page) == (500, False, False)
