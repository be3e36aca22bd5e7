"""Would another seed tell the same story?"""

from collections.abc import Sequence

import streamlit as st

from dashboard.sections.common.figures import evidence_for
from dashboard.sections.common.progress import worked_out
from dashboard.sections.common.waiting import show_needs_model
from dashboard.state.jobs import Job
from dashboard.state.workspace import STABILITY, Workspace
from trepan_core.evaluation import Stability
from trepan_core.result import Explanation
from trepan_core.tree.condition_text import condition_words

N_TREES = 5


def stability_section(workspace: Workspace, explanation: Explanation) -> None:
    if (study := workspace.study) is None:
        show_needs_model("Regrowing with other seeds")
        return

    first = explanation.tree if workspace.run.is_complete else None

    def regrow(job: Job[Stability]) -> Stability:
        return study.stability(N_TREES, progress=job.report, first=first, **vars(explanation.settings))

    st.caption(f"Synthetic rows are drawn at random, so we grow {N_TREES} trees from as many seeds.")
    if (result := worked_out(workspace, STABILITY, regrow, "Growing them", long=True)) is None:
        return

    low, *_, high = sorted(share.value for share in result.fidelities)
    pairs, everyone, spread = st.columns(3, border=True)
    for_classes, together = bool(explanation.tree.classes), result.unanimous
    title = "Two trees agree on" if for_classes else "Variation that two trees share"
    pairs.metric(title, f"{result.agreement:.1%}", help="On the held-out rows, averaged over the pairs.")
    title = "All agree on" if for_classes else "Typical gap, lowest answer to highest"
    everyone.metric(title, together.words(together.value, 1), help=evidence_for(together))
    spread.metric("Their fidelity runs from", f"{low:.1%} to {high:.1%}")

    schema = explanation.tree.schema
    conditions = [(condition_words(one.condition, schema), one.n_trees) for one in result.conditions]
    left, right = st.columns([2, 3])
    with left:
        _recurring("Column", [(schema[name].title, count) for name, count in result.columns])
    with right:
        _recurring("Condition", conditions)


def _recurring(what: str, found: Sequence[tuple[str, int]]) -> None:
    n_everywhere = sum(count == N_TREES for _, count in found)
    st.markdown(f"**{what}s that recur** :gray[· {n_everywhere} of {len(found)} are in every tree]")
    bar = st.column_config.ProgressColumn(format=f"%d of {N_TREES}", min_value=0, max_value=N_TREES)
    table = {what: [name for name, _ in found], "Trees": [count for _, count in found]}
    st.dataframe(table, column_config={"Trees": bar})
