"""Whom does the model treat differently? The counterpart is its answer for the same row in another group."""

from typing import Any

from trepan_core.questions.audit.findings import Audit, Figures, Segment
from trepan_core.questions.audit.grouping import Grouping, spelt_with
from trepan_core.questions.audit.mistakes import MAY_HAVE_SEEN
from trepan_core.questions.audit.rates import Rates
from trepan_core.questions.audit.rows import Audited, AuditRows, Words
from trepan_core.questions.audit.stand_ins import StandIns
from trepan_core.questions.audit.swaps import Swaps
from trepan_core.targets.scores import Share
from trepan_core.tree import Tree

NO_VERDICT = (
    "These are measurements of the model on this table. They do not say whether it is fair or lawful."
)


def groups(
    study: Audited,
    column: str,
    *,
    tree: Tree | None = None,
    unseen: bool = False,
    words: Words = None,
    **settings: Any,
) -> Audit:
    """The rates in each group, the answers that change with this column alone, and what stands in for it.

    Args:
        column: Any of the table's, whether or not the model takes it.
        tree: One whose fidelity in each group is to be given too.
        unseen: Whether you know that the model was not trained on the held-out rows.
    """
    rows = AuditRows.of(study, words, settings)
    grouping, together = Grouping.of(rows, column), spelt_with(rows, column)
    rates, title = Rates(rows, tree), grouping.column.title
    figures = {name: rates.of(grouping.members == at) for at, name in enumerate(grouping.names)}
    headline, stand_ins = _widest_gap(figures), StandIns.of(rows, grouping, together)
    segments: tuple[Segment, ...] = ()
    counterpart = None
    if not study.oracle.can_ask:
        points = [f"With no model to ask, nothing shows what changing {title} alone would do."]
    elif column not in study.check.features:
        points = [f"The model is not given {title}, so changing it alone changes no answer."]
    else:
        swaps = Swaps(rows, grouping, together)
        question = swaps.question()
        segments, counterpart = question.segments, swaps.counterpart
        points = [*swaps.points(), *question.whereabouts("changes")]
        for at, line in enumerate(figures.values()):
            line |= swaps.figures(at)
    notes = [*rows.notes, *[MAY_HAVE_SEEN] * (rows.truth() is not None and not unseen), NO_VERDICT]
    return Audit(
        f"Whom does the model treat differently, by {title}?",
        (headline, *points, stand_ins.words(title)),
        figures,
        segments,
        tuple(notes),
        counterpart,
        stand_ins.by_column,
    )


def _widest_gap(figures: Figures) -> str:
    """Between the groups whose answers differ most surely, so that one of three rows does not lead."""

    def ends(measure: str) -> tuple[float, str, str, str]:
        high = max(figures, key=lambda name: figures[name][measure].interval[0])
        low = min(
            (name for name in figures if name != high), key=lambda name: figures[name][measure].interval[1]
        )
        high, low = sorted([high, low], key=lambda name: -figures[name][measure].value)
        return figures[high][measure].interval[0] - figures[low][measure].interval[1], measure, high, low

    gap, measure, high, low = max(ends(one) for one in next(iter(figures.values())) if "held out" not in one)
    more, less = figures[high][measure], figures[low][measure]
    if isinstance(more, Share):
        said = f"The model answers {measure.removeprefix('Answered ')} for {more.figure} of the rows"
    else:
        said = f"The model's mean {measure.removeprefix('Mean ')} is {more.figure}"
    return (
        f"{said} where {high}, and {less.figure} where {low}{'' if gap > 0 else '; their intervals overlap'}."
    )
