"""One growth of one tree."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from secrets import token_hex
from typing import TYPE_CHECKING, Self

from dashboard.state.jobs import Job
from trepan_core.settings import Settings

if TYPE_CHECKING:
    from dashboard.state.intake import Intake
    from trepan_core.growth.steps import Step
    from trepan_core.result import Explanation
    from trepan_core.tree.wording import Wording


@dataclass(eq=False)
class Run:
    """Its steps arrive one by one, and its explanation at the end. It holds neither rows nor model."""

    settings: Settings
    steps: list["Step"] = field(default_factory=list)
    explanation: "Explanation | None" = None
    basis: Mapping[str, object] = field(default_factory=dict)
    """`Intake.basis` of the rows and the model that its figures are about. A saved tree alone has none."""
    as_saved: "Explanation | None" = None
    """For a tree that was opened from a file: what the file holds."""
    wording: "Wording | None" = None
    job: Job[None] | None = None
    id: str = field(default_factory=lambda: token_hex(6))

    @classmethod
    def start(cls, intake: "Intake", settings: Settings, wording: "Wording | None" = None) -> Self:
        study = intake.study
        assert study is not None

        def grow(job: Job[None]) -> None:
            from trepan_core.growth.steps import worded  # The engine is loaded by now.

            chosen = study.settings(**vars(settings))
            for step in study.grow(chosen, job.cancelled):
                run.steps += (
                    worded([step], step.tree.with_words(**vars(wording.fitted_to(step.tree))))
                    if wording
                    else [step]
                )
            run.explanation = study.judge(run.steps, chosen)

        run = cls(settings, basis=intake.basis, wording=wording)
        run.job = Job(grow)
        return run

    @classmethod
    def saved(cls, explanation: "Explanation", intake: "Intake | None" = None) -> Self:
        """With an intake it is judged on those rows, or raises a TrepanError that says why it cannot be."""
        from trepan_core.reuse import judged_again  # The engine is loaded by now.

        judged, basis = explanation, {}
        if intake and intake.study:
            judged, basis = judged_again(explanation, intake.study), intake.basis
        return cls(judged.settings, list(judged.steps), judged, basis, explanation)

    def reword(self, wording: "Wording") -> None:
        if self.explanation and wording != self.wording:
            self.explanation = self.explanation.with_words(**vars(wording.fitted_to(self.explanation.tree)))
            # A view draws a run's steps only once.
            self.steps, self.wording, self.id = list(self.explanation.steps), wording, token_hex(6)

    def stop(self) -> None:
        if self.job:
            self.job.cancel()

    @property
    def is_growing(self) -> bool:
        return self.job is not None and not self.job.is_done

    @property
    def is_complete(self) -> bool:
        return self.explanation is not None and self.steps[-1].action == "finish"
