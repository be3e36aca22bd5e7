"""One table and model with their trees: what every page but Start shows.

    workspace = current_visit().workspace    # from dashboard.state.visitors; None with nothing loaded
    workspace.study                          # None for a saved tree
    workspace.explanation                    # None while the tree grows, or if it failed
    workspace.row, workspace.selected        # the row open in what-if; the path of the selected node
    workspace.job(key, work)                 # long work on this tree; `progress.outcome` shows it

Everything that depends on the data hangs from one workspace, which is replaced whole. So new data cannot
show beside an old tree.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from secrets import token_hex
from typing import TYPE_CHECKING, Any, TypeVar

from dashboard.state.jobs import Job
from trepan_core.settings import Settings

if TYPE_CHECKING:
    from dashboard.state.intake import Intake
    from trepan_core.evaluation import Sweep
    from trepan_core.evaluation.cases import Cases
    from trepan_core.growth.steps import Step
    from trepan_core.result import Explanation
    from trepan_core.study import Study

T = TypeVar("T")
MOST_JOBS_KEPT = 20
MOST_PINS = 4


@dataclass(eq=False)
class Run:
    """One growth of one tree. Its steps arrive one by one, and its explanation at the end."""

    settings: Settings
    steps: list["Step"] = field(default_factory=list)
    explanation: "Explanation | None" = None
    job: Job[None] | None = None
    id: str = field(default_factory=lambda: token_hex(6))

    @classmethod
    def start(cls, study: "Study", settings: Settings) -> "Run":
        def grow(job: Job[None]) -> None:
            chosen = study.settings(**vars(settings))
            for step in study.grow(chosen, job.cancelled):
                run.steps.append(step)
            run.explanation = study.judge(run.steps, chosen)

        run = cls(settings)
        run.job = Job(grow)
        return run

    def stop(self) -> None:
        if self.job:
            self.job.cancel()

    @property
    def is_growing(self) -> bool:
        return self.job is not None and not self.job.is_done

    @property
    def is_complete(self) -> bool:
        return self.explanation is not None and self.steps[-1].action == "finish"


@dataclass(eq=False)
class Workspace:
    """A table and a model with their trees, or else a saved tree alone."""

    title: str
    run: Run
    intake: "Intake | None" = None
    selected: str | None = None
    row: dict[str, Any] | None = None
    row_name: str | None = None
    """None once the row is edited."""
    pins: list[Run] = field(default_factory=list)
    sweep: "Job[Sweep] | None" = None
    choices: dict[str, Any] = field(default_factory=dict)
    """The values of widgets whose options depend on the data; see `sections.common.widgets.kept`."""
    jobs: dict[Hashable, Job[Any]] = field(default_factory=dict)

    @property
    def study(self) -> "Study | None":
        return self.intake.study if self.intake else None

    @property
    def explanation(self) -> "Explanation | None":
        return self.run.explanation

    def grow(self, settings: Settings) -> None:
        """Grow another tree, unless the one with these settings is already here or on its way."""
        is_here = self.run.is_complete or self.run.is_growing
        if self.study and not (is_here and settings == self.run.settings):
            self.show(Run.start(self.study, settings))

    def show(self, run: Run) -> None:
        self._cancel_tree_work()
        self.run, self.selected, self.jobs = run, None, {}

    def pin(self, run: Run) -> None:
        self.pins = list(dict.fromkeys([*self.pins, run]))[-MOST_PINS:]

    def unpin(self, run: Run) -> None:
        self.pins = [pinned for pinned in self.pins if pinned is not run]

    def open_row(self, cases: "Cases", position: int) -> None:
        self.row, self.row_name = cases.row(position), cases.names[position]

    def job(self, key: Hashable, work: Callable[[Job[T]], T], *, long: bool = False) -> Job[T]:
        """The job with this key, which is started if there is none. A new tree cancels and forgets it."""
        if key not in self.jobs:
            if len(self.jobs) >= MOST_JOBS_KEPT:
                self.forget(next(iter(self.jobs)))
            self.jobs[key] = Job(work, long=long)
        return self.jobs[key]

    def forget(self, key: Hashable) -> None:
        if job := self.jobs.pop(key, None):
            job.cancel()

    def cancel(self) -> None:
        self._cancel_tree_work()
        if self.sweep:
            self.sweep.cancel()

    def _cancel_tree_work(self) -> None:
        self.run.stop()
        for job in list(self.jobs.values()):
            job.cancel()
