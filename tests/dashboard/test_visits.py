import time
from dataclasses import replace
from threading import Event

import psutil
import pytest

from dashboard.demos import DEMOS
from dashboard.state import visitors
from dashboard.state.jobs import Job
from dashboard.state.visitors import KEEP_SECONDS, REFRESH_SECONDS, Visits
from trepan_core.errors import TrepanError


@pytest.fixture
def registry():
    yield (registry := Visits())
    registry.close()


def loaded(visit, inputs):
    visit.load(inputs)
    assert visit.loading.wait(120)
    assert visit.workspace.run.job.wait(120)
    return visit.workspace


def worker_of(workspace):
    return workspace.study.check.model.predictor._process.pid


def test_only_the_same_browser_with_the_same_token_finds_a_visit_again(registry):
    browser, token = key = registry.arrive("anna", "")
    assert registry.arrive(browser, token) == key
    others = registry.arrive("ben", token), registry.arrive(browser, "guessed"), registry.arrive(browser, "")
    assert all(registry[other] is not registry[key] for other in others)
    assert len({token, "guessed", *(other[1] for other in others)}) == 5


def test_a_full_server_forgets_whoever_left_first_and_never_somebody_present(registry, monkeypatch):
    monkeypatch.setattr(visitors, "MOST_VISITS", 3)
    present, first, second = (registry.arrive(name, "") for name in "abc")
    registry.leave(first)
    registry.leave(second)
    registry.arrive("d", "")
    assert (registry.arrive(*present), registry.arrive(*second)) == (present, second)
    with pytest.raises(TrepanError, match="already has 3 visitors"):
        registry.arrive(*first)


def test_work_goes_on_through_a_refresh_but_not_after_the_visitor_has_left(registry):
    key = registry.arrive("anna", "")
    job = registry[key].training = Job(lambda job: job.cancelled.wait(120))
    registry.leave(key)
    registry.tidy()
    assert not job.cancelled.is_set()
    registry.tidy(time.monotonic() + REFRESH_SECONDS)
    assert job.cancelled.is_set()


def test_visitors_share_a_demo_s_worker_until_the_last_of_them_is_forgotten(registry):
    inputs = DEMOS[0].inputs
    keys = [registry.arrive(name, "") for name in ("anna", "ben")]
    [worker] = {worker_of(loaded(registry[key], replace(inputs, shared_as="For two"))) for key in keys}
    for key, survives in zip(keys, (True, False), strict=True):
        registry.leave(key)
        registry.tidy(time.monotonic() + KEEP_SECONDS)
        assert psutil.pid_exists(worker) == survives
    assert len(registry) == 0


def test_a_changed_demo_is_the_visitor_s_own(registry):
    anna, ben = (registry[registry.arrive(name, "")] for name in ("anna", "ben"))
    renamed = loaded(
        anna, DEMOS[0].inputs.with_options(class_names=("x", "y")).with_role("diagnosis", "ignored")
    )
    assert renamed.explanation.tree.classes == ("x", "y")
    assert loaded(ben, DEMOS[0].inputs).explanation.tree.classes == ("disease", "healthy")


def test_long_jobs_queue_and_do_not_hold_up_quick_ones():
    release, ran = Event(), []
    first, second, third = (
        Job(lambda _, n=n: release.wait(120) and ran.append(n), long=True) for n in range(3)
    )
    quick = Job(lambda _: "tree")
    assert quick.wait(120)
    assert (quick.result, second.is_queued) == ("tree", True)
    second.cancel()
    release.set()
    assert first.wait(120)
    assert third.wait(120)
    assert ran == [0, 2]
