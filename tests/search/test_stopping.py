"""Searches too large to finish: time limits, beams and Ctrl-C."""

import signal
import subprocess
import sys

import numpy as np
import pytest

import infosift
from infosift._search import choices


@pytest.fixture(scope="module")
def wide():
    """A pure interaction of the last two columns, beside one that is strong alone."""
    rng = np.random.default_rng(0)
    data = {f"x{at}": rng.integers(0, 2, 1000) for at in range(300)}
    data["y"] = data["x298"] ^ data["x299"] ^ (rng.random(1000) < 0.2)
    data["x0"] = data["y"] ^ (rng.random(1000) < 0.35)
    return data


def test_a_stopped_search_has_seen_every_pair_and_says_what_is_open(wide):
    with pytest.warns(infosift.InfosiftWarning, match="time limit"):
        found = infosift.discover(wide, "y", alpha=1, time_limit=2)
    assert (found.exact, found.next_size_seconds) == (False, None)
    assert 2 <= found.proven_size < 8
    assert {"x298", "x299"} <= set(found[0].columns)
    assert found[0].score <= found.upper_bound <= np.log(2)


@pytest.fixture(scope="module")
def hopeless():
    """Too wide for triples to be cheap, with a pure interaction that a third column adds to."""
    rng = np.random.default_rng(0)
    data = {f"x{at}": rng.integers(0, 2, 1000) for at in range(1000)}
    data["y"] = data["x998"] ^ data["x999"] ^ (rng.random(1000) < 0.1 + 0.3 * data["x5"])
    return data


def test_a_default_search_gives_up_a_hopeless_proof_alike_on_any_threads(hopeless):
    with pytest.warns(infosift.InfosiftWarning, match="out of reach.*give a time_limit"):
        found, again = (infosift.discover(hopeless, "y", alpha=4, threads=n) for n in (1, 3))
    assert found == again
    assert [doubt.kind for doubt in found.doubts] == ["out_of_reach"]
    assert (found.exact, found.proven_size) == (False, 2)
    assert found.next_size_seconds > 2
    assert {"x5", "x998", "x999"} <= set(found[0].columns)


@pytest.mark.parametrize(("limit", "stops_early"), [("auto", True), (60, False), (60.0, False)])
def test_only_the_default_limit_leaves_the_core_free_to_stop_early(limit, stops_early):
    options = choices.DEFAULTS | choices.stopping(limit)
    assert (options["time_limit"], options["stop_early"]) == (60, None if stops_early else False)


def test_a_default_search_finishes_once_a_pair_brings_the_proof_within_reach(hopeless):
    found = infosift.discover(hopeless | {"y": hopeless["x8"] ^ hopeless["x9"]}, "y", alpha=4, k=1)
    assert (found[0].columns, found.exact, found.next_size_seconds) == (("x8", "x9"), True, None)


def test_no_time_at_all_still_gives_a_list(wide):
    with pytest.warns(infosift.InfosiftWarning, match="time limit"):
        found = infosift.discover(wide, "y", time_limit=0)
    assert len(found) > 0
    assert found.proven_size <= 1


def test_greedy_adds_the_best_column_at_each_step(wide):
    found = infosift.discover(wide, "y", alpha=1, method="greedy", max_size=2, k=1)
    pair = infosift.discover(wide, "y", alpha=1, given="x0", max_size=2, k=1)
    assert found[0].columns == pair[0].columns
    assert (found.exact, found.proven_size) == (False, 1)


def test_a_beam_as_wide_as_the_table_finds_the_best_pair(wide):
    found = infosift.discover(wide, "y", alpha=1, method="beam", width=300, max_size=2)
    assert list(found) == list(infosift.discover(wide, "y", alpha=1, max_size=2))


ENDLESS = """
import sys, numpy, infosift
data = numpy.random.default_rng(0).integers(0, 2, (5000, 300))
try:
    infosift.discover(data, "x0", alpha=1, time_limit=None, progress=True)
except KeyboardInterrupt:
    print(len(infosift.discover(data, "x0", max_size=1)))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_an_endless_search_and_the_next_one_works():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ENDLESS], **pipes) as child:
        try:
            assert child.stderr.read(1) == b"\r"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0].strip() == b"10"
        finally:
            child.kill()


def test_a_progress_bar_leaves_the_start_method_open():
    script = (
        "import infosift, multiprocessing, numpy\n"
        "table = numpy.random.default_rng(0).integers(3, size=(5000, 60))\n"
        "infosift.discover(table, 'x0', time_limit=0.5, progress=True)\n"
        "print(multiprocessing.get_start_method(allow_none=True))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "sets" in done.stderr
    assert done.stdout == "None\n"
