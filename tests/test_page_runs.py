"""A run is a process of its own: it outlasts the browser, and never the server."""

from contextlib import suppress

import psutil
import pytest
from page_server import PARKINSON, TWO_OUTCOMES, is_alive, plan_in, review_in, served, wait_until

from nmareport.resources import EXAMPLES

HTML_ONLY = 'format = ["html"]\n'
RUN = "reviews/review/run"


def finished(server):
    """Wait for the run, as its screen does, and return the words of the screen that follows."""
    return wait_until(lambda: "You can close this tab" not in (text := server.visit(f"{RUN}?watch=1")[1]) and text)


def held_sampler(server):
    """Return a sampler of this server's, if one is running. It is held still, so that it cannot end by finishing."""
    for process in server.family:
        with suppress(psutil.Error):
            if "method=sample" in process.cmdline():
                process.suspend()
                return process
    return None


def test_a_run_on_means_is_stopped_and_taken_up_and_needs_no_toolchain(tmp_path):
    """It has no marker, so that it is run under Wine too."""
    broken = '\n[[outcomes]]\nname = "Broken"\ndata = "broken.csv"\nmeasure = "md"\n'
    folder = review_in(tmp_path / "review", PARKINSON, HTML_ONLY + 'only = ["cb-u-2", "cb-u-5"]\n')
    (folder / "broken.csv").write_text("study,treatment,mean,sd,total\nA,X,1,-1,10\nA,Y,2,1,10\n")
    with (folder / "review.toml").open("a") as file:
        file.write(broken)
    with served(folder, NMAREPORT_CACHE=str(tmp_path / "cache")) as server:
        assert "Running" in server.visit(RUN, {})[1]
        workers = server.family
        assert "Running" in server.visit(RUN, {})[1] and set(server.family) >= set(workers)  # as from a second tab
        assert "The run was stopped" in server.visit(f"{RUN}/stop", {})[1]
        assert workers and not any(map(is_alive, workers))

        server.visit(RUN, {})
        text = finished(server)
        assert "Your report" in text and "Not everything could be analysed" in text and "Broken:" in text
        assert "Pramipexole" in server.visit("reviews/review/report/files/First/report.html")[1]
        assert "have changed since" not in text and "Each outcome in full First Read nmareport" in text
        server.visit("reviews/review/plan/review", {"was.title": '[""]', "title": "Later"})
        assert "have changed since this report was written" in server.visit("reviews/review/report")[1]
    assert not list((tmp_path / "cache").glob("toolchain/*"))


@pytest.mark.stan
@pytest.mark.slow
def test_neither_stop_nor_a_killed_server_leaves_a_sampler_and_the_run_goes_on_from_the_cache(tmp_path, empty_cache):
    outcome = 'events = "good"\noutcome_type = "subjective"\nonly = ["ab-eq-ev"]\n'
    folder = review_in(tmp_path / "review", (EXAMPLES / "smoking.csv").read_bytes(), HTML_ONLY, outcome)
    plan = plan_in(folder)

    def start_sampling(server):
        """Run until some chains are in the cache and another is under way."""
        server.visit(RUN, {})
        wait_until(lambda: len(list(empty_cache.glob("*.npz"))) > 1 or (folder / "review-report").exists())
        return [wait_until(lambda: held_sampler(server), seconds=60), *server.family]

    with served(folder) as server:
        family = start_sampling(server)
        assert "The run was stopped" in server.visit(f"{RUN}/stop", {})[1]
        wait_until(lambda: not any(map(is_alive, family)), seconds=5)
        kept = {file: file.stat().st_ino for file in empty_cache.glob("*.npz")}

        family = start_sampling(server)
        server.process.kill()
        wait_until(lambda: not any(map(is_alive, family)), seconds=20)

    with served(folder) as server:
        place, text = server.visit()
        assert (place, plan_in(folder)) == (RUN, plan) and "The run was stopped" in text
        server.visit(RUN, {})
        assert "Your report" in finished(server)
    assert kept and all(file.stat().st_ino == inode for file, inode in kept.items())  # none was written again


@pytest.mark.slow
def test_a_toolchain_that_cannot_be_fetched_is_explained_while_planning_and_at_the_run(tmp_path):
    outcome = 'outcome = "Death"\nevents = "bad"\noutcome_type = "mortality"\n'
    folder = review_in(tmp_path / "review", TWO_OUTCOMES, HTML_ONLY, outcome)
    offline = {"NMAREPORT_CHANNEL": (tmp_path / "no-channel").as_uri(), "NMAREPORT_TOOLCHAIN": "conda-forge"}
    with served(folder, NMAREPORT_CACHE=str(tmp_path / "cache"), **offline) as server:
        wait_until(lambda: "could not be set up" in server.visit("reviews/review/plan")[1])
        server.visit(RUN, {})
        text = finished(server)
    assert "check that this computer is on the internet" in text and "could not be fetched" in text
    assert "Try again" in text and plan_in(folder)["outcomes"][0]["events"] == "bad"
