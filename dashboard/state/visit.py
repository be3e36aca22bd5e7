"""All that one visitor has. It outlives a refresh, which Streamlit's session state does not."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from threading import RLock
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from dashboard.server.warm_up import import_engine
from dashboard.state.changes import change_words, inputs_dropped, work_dropped
from dashboard.state.history import History, State
from dashboard.state.inputs import File, Inputs
from dashboard.state.jobs import Job
from dashboard.state.run import Run
from dashboard.state.workspace import WORDING, Workspace
from trepan_core.errors import TrepanError
from trepan_core.settings import PRESETS

if TYPE_CHECKING:
    from dashboard.state.intake import Intake
    from trepan_core.result import Explanation

_intakes: "WeakSet[Intake]" = WeakSet()


@dataclass(eq=False)
class Visit:
    inputs: Inputs = field(default_factory=Inputs)
    """What the Start page was last given. The workspace moves to them only when they pass the model check."""
    intake: "Intake | None" = None
    loading: Job[None] | None = None
    training: Job[None] | None = None
    workspace: Workspace | None = None
    misfit: str | None = None
    """Why inputs that passed the check do not suit the saved tree that is open."""
    history: History = field(default_factory=History)
    dropped: list[str] = field(default_factory=list)
    """In words, what the last change could not keep."""
    has_expired: bool = False
    """Whether the visitor came back for a visit that is no longer here."""
    choices: dict[str, Any] = field(default_factory=dict)
    """The values of widgets that do not depend on the data."""
    _changing: RLock = field(default_factory=RLock)

    def load(self, inputs: Inputs) -> None:
        """Take in the inputs and, if they pass the check, move the workspace to them."""
        with self._changing:
            intake = self.current_intake
            if inputs == self.inputs and (self.is_loading or (intake and intake.study)):
                return
            if self._would_replace_work(inputs):
                self._remember(change_words(self.inputs, inputs))
            self.history.future = []
            self._take_in(inputs)

    def give_table(self, table: File) -> None:
        """A table that was here a moment ago comes back with all that was said about it."""
        known = [state.inputs for state in self.history.past if state.inputs.table == table]
        inputs = self.inputs.with_table(table, self.intake.columns if self.intake else frozenset())
        self.load(inputs.with_table_of(known[-1]) if known and table != self.inputs.table else inputs)

    def give_test_table(self, test: File) -> None:
        if test != self.inputs.test:
            self.load(self.inputs.changed(test=test, test_sheet=None))

    def open_demo(self, inputs: Inputs) -> None:
        """A demo starts afresh, unless it is the one that is open."""
        with self._changing:
            change, past = f"Opened {inputs.title}.", self.history.past
            if inputs == self.inputs and not (self.workspace and self.workspace.run.as_saved):
                self.load(inputs)
                return
            if not self._is_untouched_demo:
                self._remember(change)
            elif past:
                self.history.add(replace(past.pop(), change=change))
            self._replace_workspace(None)
            self._take_in(inputs)

    def open_saved(self, name: str, explanation: "Explanation") -> None:
        """Files that are loaded stay, unless they are another model's."""
        from trepan_core.reuse import has_same_model
        from trepan_core.tree.wording import Wording

        with self._changing:
            self._remember(f"Opened {name}.")
            old, alone = self.workspace, Workspace(name, run := Run.saved(explanation), saved=run)
            intake = self.current_intake
            is_its_own = bool(intake and intake.study and has_same_model(explanation, intake.study))
            if is_its_own and old:
                alone.pins, alone.choices = old.pins, dict(old.choices)
            alone.choices[WORDING] = run.wording = Wording.of(explanation.tree)
            self._replace_workspace(alone)
            is_others = old is not None and old.inputs == self.inputs and not is_its_own
            self._take_in(Inputs() if is_others else self.inputs)

    def leave_saved_tree(self) -> None:
        """For a tree of the files that do not suit it."""
        with self._changing:
            self._remember("Left the saved tree.")
            self._replace_workspace(None)
            self._take_in(self.inputs)

    def unpin(self, run: Run) -> None:
        with self._changing:
            if workspace := self.workspace:
                self._remember("Unpinned a tree.")
                self.history.past[-1] = replace(self.history.past[-1], workspace=workspace.released())
                workspace.unpin(run)

    def train(self, intake: "Intake", outputs: str | None = None) -> None:
        """Train a network on the intake's label column, and load it as if it had been uploaded."""

        def work(job: Job[None]) -> None:
            from trepan_core.models.training import train_network  # torch is slow to import

            assert intake.rows is not None and intake.label and intake.inputs.table
            # Not the check's roles: it ignores the columns that the last model did not take.
            network = train_network(
                intake.rows, intake.label, intake.given_roles, job.report, outputs, intake.hold_out_by
            )
            file = File(f"{PurePath(intake.inputs.table.name).stem}.onnx", network.content)
            with self._changing:
                if not job.cancelled.is_set():
                    self.load(intake.inputs.with_role(intake.label, "label").with_network(file, str(network)))

        with self._changing:
            self._cancel_loading()
            self.training = Job(work, long=True)

    def go_back(self) -> None:
        """From inputs that did not pass to those that the other pages still show."""
        self.load(self.workspace.inputs if self.workspace else Inputs())

    def undo(self) -> None:
        with self._changing:
            self._travel(self.history.past, self.history.future)

    def redo(self) -> None:
        with self._changing:
            self._travel(self.history.future, self.history.past)

    def stop_work(self) -> None:
        """Stops what a button can start again, which loading is not."""
        if self.training:
            self.training.cancel()
        if self.workspace:
            self.workspace.cancel()

    def cancel(self) -> None:
        self._cancel_loading()
        self.stop_work()

    @property
    def is_loading(self) -> bool:
        return self.loading is not None and not self.loading.is_done

    @property
    def current_intake(self) -> "Intake | None":
        """None while newer inputs are being taken in."""
        return self.intake if self.intake and self.intake.inputs == self.inputs else None

    @property
    def _is_untouched_demo(self) -> bool:
        """Then a click brings it back, and looking through the demos should not bury the visitor's files."""
        workspace = self.workspace
        is_used = workspace and (
            workspace.pins
            or workspace.sweep
            or workspace.saved
            or workspace.run.settings != PRESETS["Readable"]
        )
        return bool(self.inputs.shared_as and self.inputs.training and not is_used)

    def _would_replace_work(self, inputs: Inputs) -> bool:
        """Adding to inputs that have not passed yet replaces nothing, so one Undo takes back all of them."""
        held = self.workspace.inputs if self.workspace else Inputs()
        if self.workspace and held.files and held == self.inputs:
            return True
        return bool(self.inputs.files - inputs.files - held.files)

    def _remember(self, change: str) -> None:
        if self.inputs.files or self.workspace:
            self.history.add(State(change, self.inputs, self.workspace))

    def _travel(self, source: list[State], destination: list[State]) -> None:
        if not source:
            return
        state = source.pop()
        destination.append(State(state.change, self.inputs, self.workspace))
        self._replace_workspace(state.workspace)
        self._take_in(state.inputs)

    def _take_in(self, inputs: Inputs) -> None:
        def work(job: Job[None]) -> None:
            import_engine()
            from dashboard.state.intake import take_in

            workspace = self.workspace
            earlier = workspace.intake if workspace and workspace.inputs == inputs else None
            # After an Undo, the workspace needs its own table and model again, whatever these inputs do.
            if workspace and workspace.inputs.files and not workspace.intake:
                _intakes.add(earlier := take_in(workspace.inputs, self.intake))
                self._carry_over(earlier, job)
            _intakes.add(intake := take_in(inputs, earlier or self.intake))
            self._carry_over(intake, job)
            with self._changing:
                if not job.cancelled.is_set():
                    self.dropped += inputs_dropped(inputs, intake.inputs)
                    self.inputs, self.intake = intake.inputs, intake

        self._cancel_loading()
        self.dropped, self.misfit, self.has_expired = [], None, False
        self.inputs, self.loading, self.training = inputs, Job(work), None

    def _carry_over(self, intake: "Intake", job: Job[None]) -> None:
        from dashboard.state.carrying import fresh, moved

        old, saved = self.workspace, None
        if intake.study is None or (old and old.intake is intake):
            return
        try:
            if old and old.run.as_saved:
                saved = old.run if old.run.basis == intake.basis else Run.saved(old.run.as_saved, intake)
        except TrepanError as error:
            with self._changing:
                self.misfit = self.misfit if job.cancelled.is_set() else str(error)
            return
        with self._changing:
            if not job.cancelled.is_set():
                self._replace_workspace(new := moved(old, intake, saved) if old else fresh(intake))
                self.dropped += work_dropped(old, new) if old else []

    def _replace_workspace(self, workspace: Workspace | None) -> None:
        if (old := self.workspace) and old is not workspace:
            self.history.release(old)
            old.cancel()
        self.workspace = workspace

    def _cancel_loading(self) -> None:
        for job in filter(None, (self.loading, self.training)):
            job.cancel()


def any_left_behind(visits: Iterable[Visit]) -> bool:
    """Whether a table or a model is still in memory that none of the visits has."""
    held = {
        one for visit in visits for one in (visit.intake, visit.workspace and visit.workspace.intake) if one
    }
    return len(_intakes) > len(held)
