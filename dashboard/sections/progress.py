"""Shows a job while it runs, and reruns the page when there is news."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from dashboard.jobs import Job
from dashboard.sections.messages import show_problem
from dashboard.warm_up import compiled

T = TypeVar("T")
POLL_SECONDS = 0.25


def outcome(job: Job[T], doing: str) -> T | None:
    """The job's result. Until there is one, its progress or its problem is shown."""
    if not job.wait(0.05):
        watch(job, doing)
        return None
    if job.problem:
        show_problem(job.problem)
    return job.result


@st.fragment(run_every=POLL_SECONDS)
def watch(job: Job[Any], doing: str, has_news: Callable[[], bool] = lambda: False) -> None:
    if job.is_done or has_news():
        st.rerun()
    if job.is_queued:
        doing = "Waiting for other work to finish"
    elif not compiled.is_set():
        doing += ". The first run after installing also compiles the engine, which can take a minute"
    if job.share is None:
        st.markdown(f":shimmer[{doing}…]")
    else:
        st.progress(min(job.share, 1.0), f"{doing}…")
