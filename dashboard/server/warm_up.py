"""Import the engine and compile its kernels while the visitor reads the first page."""

import gc
from functools import cache
from importlib import import_module
from threading import Event, Lock, Thread

from dashboard.demos import DEMOS
from trepan_core.settings import SETTINGS

compiled = Event()
_importing = Lock()


def import_engine() -> None:
    """Call this before any late import: two threads that import pandas at once can each see half of it."""
    with _importing:
        import_module("dashboard.state.intake")


@cache
def warm_up() -> None:
    Thread(target=_compile, name="warm-up", daemon=True).start()


def _compile() -> None:
    import_engine()
    from dashboard.state.intake import Intake

    try:
        study = Intake.of(DEMOS[0].inputs).study
        assert study is not None
        for method in SETTINGS["method"].choices:
            study.explain(max_nodes=5, min_examples_per_node=300, method=method)
        study.explain(max_nodes=3, min_examples_per_node=30, pairs=True)
        study.why(study.growth.rows[:1], min_examples_per_node=0)
    finally:
        compiled.set()
    del study
    gc.collect()
