"""All that one visitor has. It outlives a refresh, which Streamlit's session state does not."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath
from threading import RLock
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from dashboard.server.warm_up import import_engine
from dashboard.state.inputs import File, Inputs
from dashboard.state.jobs import Job
from dashboard.state.workspace import Run, Workspace
from trepan_core.settings import PRESETS

if TYPE_CHECKING:
    from dashboard.state.intake import Intake
    from trepan_core.result import Explanation

_intakes: "WeakSet[Intake]" = WeakSet()


@dataclass(eq=False)
class Visit:
    inputs: Inputs = field(default_factory=Inputs)
    """What the Start page was last given. The workspace changes only when that passes the model check."""
    intake: "Intake | None" = None
    loading: Job[None] | None = None
    training: Job[None] | None = None
    workspace: Workspace | None = None
    wants_to_present: bool = False
    choices: dict[str, Any] = field(default_factory=dict)
    """The values of widgets that do not depend on the data."""
    _changing: RLock = field(default_factory=RLock)

    def load(self, inputs: Inputs) -> None:
        """Take in the inputs and, if they pass the check, grow their first tree."""

        def work(job: Job[None]) -> None:
            import_engine()
            from dashboard.state.intake import take_in

            _intakes.add(intake := take_in(inputs, self.intake))
            with self._changing:
                if not job.cancelled.is_set():
                    self._adopt(intake)

        with self._changing:
            self._cancel_loading()
            self.inputs, self.loading, self.training = inputs, Job(work), None

    def train(self, intake: "Intake", outputs: str | None = None) -> None:
        """Train a network on the intake's label column, and load it as if it had been uploaded."""

        def work(job: Job[None]) -> None:
            from trepan_core.models.training import train_network  # torch is slow to import

            assert intake.rows is not None and intake.label and intake.inputs.table
            # Not the check's roles: it ignores the columns that the last model did not take.
            network = train_network(intake.rows, intake.label, intake.given_roles, job.report, outputs)
            file = File(f"{PurePath(intake.inputs.table.name).stem}.onnx", network.content)
            inputs = intake.inputs.with_role(intake.label, "label").with_model(file)
            with self._changing:
                if not job.cancelled.is_set():
                    self.load(inputs.changed(is_ours=True, about_model=str(network)))

        with self._changing:
            self._cancel_loading()
            self.training = Job(work, long=True)

    def go_back(self) -> None:
        """Forget inputs that did not pass, in favour of those that the other pages still show."""
        with self._changing:
            self._cancel_loading()
            self.intake = self.workspace.intake if self.workspace else None
            self.inputs, self.loading, self.training = (
                self.intake.inputs if self.intake else Inputs(),
                None,
                None,
            )

    def open_saved(self, name: str, explanation: "Explanation") -> None:
        with self._changing:
            self.cancel()
            self.workspace = Workspace(name, Run(explanation.settings, list(explanation.steps), explanation))
            self.go_back()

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
    def is_presenting(self) -> bool:
        return self.wants_to_present and self.workspace is not None and self.workspace.explanation is not None

    @property
    def current_intake(self) -> "Intake | None":
        """None while newer inputs are being taken in."""
        return self.intake if self.intake and self.intake.inputs == self.inputs else None

    def _adopt(self, intake: "Intake") -> None:
        self.intake = intake
        if intake.study:
            if self.workspace:
                self.workspace.cancel()
            self.workspace = Workspace(
                intake.inputs.title, Run.start(intake.study, PRESETS["Readable"]), intake
            )

    def _cancel_loading(self) -> None:
        for job in filter(None, (self.loading, self.training)):
            job.cancel()


def any_left_behind(visits: Iterable[Visit]) -> bool:
    """Whether a table or a model is still in memory that none of the visits has."""
    held = {
        one for visit in visits for one in (visit.intake, visit.workspace and visit.workspace.intake) if one
    }
    return len(_intakes) > len(held)
