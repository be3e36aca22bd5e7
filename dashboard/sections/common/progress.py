"""Shows a job while it runs, and reruns the page when there is news."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st

from dashboard.sections.common.messages import show_problem
from dashboard.server.warm_up import compiled
from dashboard.state.callbacks import callback
from dashboard.state.jobs import Job
from dashboard.state.workspace import Workspace

T = TypeVar("T")


def outcome(job: Job[T], doing: str) -> T | None:
    """The job's result. Until there is one, its progress or its problem is shown."""
    if not job.wait(0.05):
        watch(job, doing)
        return None
    if job.problem:
        show_problem(job.problem)
    return job.result


def worked_out(
    workspace: Workspace, key: Hashable, work: Callable[[Job[T]], T], doing: str, *, long: bool = False
) -> T | None:
    """The outcome of work on the current tree, which is done once, or again on request if it failed."""
    job = workspace.job(key, work, long=long)
    if (result := outcome(job, doing)) is None and job.is_done and job.result is None:
        st.button("Try again", f"again_{key}", on_click=callback(workspace.forget, key))
    return result


def watch(job: Job[Any], doing: str, has_news: Callable[[], bool] = lambda: False) -> None:
    # With jobs in the queue the server is busy, and a class that asks four times a second makes it worse.
    st.fragment(callback(_look, job, doing, has_news), run_every=1.0 if job.is_queued else 0.25)()


def _look(job: Job[Any], doing: str, has_news: Callable[[], bool]) -> None:
    if job.is_done or has_news():
        st.rerun()
    if job.is_queued:
        doing = "Waiting for other work to finish"
    elif not compiled.is_set():
        doing += ". The first run after installing also compiles the engine"
    if asking := job.asking:
        st.progress(asking[0], f"{doing}: asking the model, about {asking[1]:,.0f} s to go")
    elif job.share is None:
        st.markdown(f":shimmer[{doing}…]")
    else:
        st.progress(min(job.share, 1.0), f"{doing}…")
