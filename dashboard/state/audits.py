"""What the visitor asks on the Audit page. It is kept with their choices, and answered anew for each tree."""

from collections.abc import Callable, Hashable
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from dashboard.demos import demo_of
from dashboard.state.inputs import Inputs
from dashboard.state.jobs import Job
from dashboard.state.workspace import Workspace
from trepan_core.errors import Fix, TrepanError

if TYPE_CHECKING:
    from trepan_core.models import Recipe
    from trepan_core.questions.audit import Audit
    from trepan_core.result import Explanation

CHANGES, ERRORS, GROUPS = "What changed?", "Where is it wrong?", "Whom does it treat differently?"
_KEY = "audit_request"


class Stop(NamedTuple):
    """The second model did not pass its check."""

    problem: str
    fixes: tuple[Fix, ...]
    recipe: "Recipe | None"


@dataclass(frozen=True)
class Request:
    other: Inputs = field(default_factory=Inputs)
    """Only its model and options are used."""
    other_threshold: float | None = None
    group: str | None = None
    shared: frozenset[str] = frozenset()
    """The questions whose findings go into the report and the slides."""

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        """At first, a demo's own. A column that the table no longer has is dropped."""
        demo = demo_of(workspace.inputs)
        usual = cls(Inputs(model=demo.other_files), group=demo.group) if demo else cls()
        request, columns = (
            workspace.choices.get(_KEY, usual),
            workspace.intake.roles if workspace.intake else (),
        )
        if request.other.options.predictions not in (None, *columns):
            request = replace(request, other=request.other.with_options(predictions=None))
        return request if request.group in columns else replace(request, group=None)

    @property
    def has_other(self) -> bool:
        return bool(self.other.model or self.other.options.predictions or self.other_threshold)


def change_request(workspace: Workspace, **changes: Any) -> None:
    workspace.choices[_KEY] = replace(Request.of(workspace), **changes)


def audit_job(workspace: Workspace, explanation: "Explanation", question: str) -> "Job[Audit | Stop] | None":
    """None until there is what the question needs."""
    from trepan_core.tree.wording import Wording

    study, request, unseen = workspace.study, Request.of(workspace), workspace.inputs.is_held_out_unseen
    if study is None:
        return None
    options: dict[str, Any] = vars(explanation.settings) | {"exclude": ()}
    options["words"] = asdict(Wording.of(explanation.tree))

    def started(about: Hashable, work: Callable[[], "Audit | Stop"]) -> "Job[Audit | Stop]":
        return workspace.latest_job(question, (about, repr(options["words"])), lambda _: work())

    def compare() -> "Audit | Stop":
        from trepan_core.models import load_model
        from trepan_core.models.check import CheckError

        its_own = asdict(request.other.options)
        try:
            files = [file.open() for file in request.other.model]
            other = load_model(*files, **its_own) if files else None
            return study.changes(other, other_threshold=request.other_threshold, **its_own, **options)
        except CheckError as error:
            return Stop(error.problem, error.fixes, error.check.recipe if error.check else None)

    if question == CHANGES and request.has_other:
        digests = tuple(file.digest for file in request.other.model)
        return started((digests, repr(request.other.options), request.other_threshold), compare)
    if question == ERRORS and study.check.label:
        return started(None, lambda: study.errors(unseen=unseen, **options))
    if question == GROUPS and (group := request.group):
        return started(group, lambda: study.groups(group, tree=explanation.tree, unseen=unseen, **options))
    return None


def shared_audits(workspace: Workspace, explanation: "Explanation") -> list["Audit"]:
    """Waits for them. A file must not go out without findings that were asked for."""
    asked = [one for one in (CHANGES, ERRORS, GROUPS) if one in Request.of(workspace).shared]
    audits = []
    for question, job in [(one, audit_job(workspace, explanation, one)) for one in asked]:
        if job is None or not job.wait() or job.result is None or isinstance(job.result, Stop):
            raise TrepanError(
                f"“{question}” is to go into the report and the slides, but has no answer now. On the Audit "
                "page, complete it or switch it off."
            )
        audits.append(job.result)
    return audits
