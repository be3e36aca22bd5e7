"""One table and model with their trees: what every page but Start shows.

    workspace = current_visit().workspace    # from dashboard.state.visitors; None with nothing loaded
    workspace.study                          # None for a saved tree
    workspace.explanation                    # None while the tree grows, or if it failed
    workspace.row, workspace.selected        # the row open in what-if; the path of the selected node
    workspace.job(key, work)                 # long work on this tree; `progress.outcome` shows it

New inputs give a new workspace, which `carrying.moved` makes from this one. `run` is always about the
workspace's own rows and model; a pin may be older, and `changed_since` then says so.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self, TypeVar

from dashboard.state.inputs import Inputs
from dashboard.state.jobs import Job
from dashboard.state.run import Run
from trepan_core.settings import Settings

if TYPE_CHECKING:
    from dashboard.state.intake import Intake
    from trepan_core.evaluation import Sweep
    from trepan_core.evaluation.cases import Cases
    from trepan_core.result import Explanation
    from trepan_core.study import Study
    from trepan_core.tree.wording import Wording

T = TypeVar("T")
MOST_JOBS_KEPT = 20
MOST_PINS = 4
WORDING, STABILITY = "wording", "stability"


@dataclass(eq=False)
class Workspace:
    """A table and a model with their trees, or else a saved tree alone."""

    title: str
    run: Run
    intake: "Intake | None" = None
    inputs: Inputs = field(default_factory=Inputs)
    """The intake's. They stay when it has been released."""
    selected: str | None = None
    row: dict[str, Any] | None = None
    row_name: str | None = None
    """None once the row is edited."""
    pins: list[Run] = field(default_factory=list)
    saved: Run | None = None
    """A tree that was opened from a file. No setting would bring it back, so it stays beside the pins."""
    absent_exclusions: tuple[str | int, ...] = ()
    """Columns that the tree may not test, and that the model does not get at present."""
    sweep: "Job[Sweep] | None" = None
    swept: Settings | None = None
    """The settings at the start of the sweep."""
    choices: dict[str, Any] = field(default_factory=dict)
    """The values of widgets whose options depend on the data; see `sections.common.widgets.kept`."""
    jobs: dict[Hashable, Job[Any]] = field(default_factory=dict)

    @property
    def study(self) -> "Study | None":
        return self.intake.study if self.intake else None

    @property
    def explanation(self) -> "Explanation | None":
        return self.run.explanation

    @property
    def wording(self) -> "Wording | None":
        """The audience's words, for every tree here."""
        return self.choices.get(WORDING)

    def apply_wording(self) -> None:
        if self.wording is None:
            return
        if self.run.explanation and self.run.wording != self.wording:
            self.forget("cases")
        for run in filter(None, [self.run, self.saved, *self.pins]):
            run.reword(self.wording)

    def grow(self, settings: Settings) -> None:
        """Grow another tree, unless the one with these settings is already here or on its way."""
        is_here = self.run.is_complete or self.run.is_growing
        if self.intake and not (is_here and settings == self.run.settings):
            self.show(Run.start(self.intake, settings, self.wording))

    def show(self, run: Run) -> None:
        if not self.changed_since(run):
            self._cancel_tree_work()
            self.run, self.selected, self.jobs = run, None, {}

    def changed_since(self, run: Run) -> str | None:
        """The words for the first input that is no longer as it was for that run."""
        return next((part for part, now in self.run.basis.items() if run.basis.get(part) != now), None)

    @property
    def can_pin(self) -> bool:
        return len(self.pins) < MOST_PINS

    def pin(self, run: Run) -> None:
        if self.can_pin and run not in self.pins:
            self.pins = [*self.pins, run]

    def unpin(self, run: Run) -> None:
        self.pins = [pinned for pinned in self.pins if pinned is not run]

    def released(self) -> Self:
        """A copy with the trees and the files, but no table in memory, no worker and no unfinished work."""
        run = Run(self.run.settings, basis=self.run.basis) if self.run.is_growing else self.run
        sweep = self.sweep if self.sweep and self.sweep.result else None
        return replace(self, run=run, intake=None, sweep=sweep, choices=dict(self.choices), jobs={})

    def open_row(self, cases: "Cases", position: int) -> None:
        self.row, self.row_name = cases.row(position), cases.names[position]

    def job(self, key: Hashable, work: Callable[[Job[T]], T], *, long: bool = False) -> Job[T]:
        """The job with this key, which is started if there is none. A new tree cancels and forgets it."""
        if key not in self.jobs:
            if len(self.jobs) >= MOST_JOBS_KEPT:
                self.forget(next(iter(self.jobs)))
            self.jobs[key] = Job(work, long=long)
        return self.jobs[key]

    def latest_job(self, name: str, about: Hashable, work: Callable[[Job[T]], T]) -> Job[T]:
        """The same, where work about something new makes the last of this name needless."""
        for key in [
            key for key in self.jobs if isinstance(key, tuple) and key[0] == name and key[1] != about
        ]:
            self.forget(key)
        return self.job((name, about), work)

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
