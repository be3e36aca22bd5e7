"""The distinctions that the decision tree misses, and a small tree for any one of them."""

import streamlit as st

from dashboard.charts.class_charts import MOST_BRANCHES, distinction_bars
from dashboard.components.tree_view import tree_view
from dashboard.escaping import markdown_text
from dashboard.sections.classes.choices import choose_branch
from dashboard.sections.common.chart import show_chart
from dashboard.sections.common.progress import outcome
from dashboard.state.workspace import Workspace
from trepan_core.classtree import BinClassTree
from trepan_core.classtree.distinctions import distinctions
from trepan_core.classtree.question import explain_branch
from trepan_core.study import Study
from trepan_core.tree import Tree
from trepan_core.tree.wording import Wording


def class_findings(workspace: Workspace, study: Study, tree: Tree, classes: BinClassTree) -> None:
    job = workspace.job(("distinctions", classes), lambda _: distinctions(classes, study, tree))
    if (found := outcome(job, "Comparing the decision tree with the model")) is None:
        return
    missed, drill_down = st.columns(2, gap="medium")

    with missed:
        st.subheader("What the decision tree misses", anchor=False)
        missing, known = found.missed.sum(), found.drawn.sum()
        worst = f" These are the worst {MOST_BRANCHES} branches." * (len(found.missed) > MOST_BRANCHES)
        st.markdown(
            f"On {len(study.held_out):,} held-out rows, its probabilities diverge from the "
            f"model's by **{missing:.3f}** nats, and those of a tree with no tests by {known:.3f}.{worst}",
            help="A nat is the unit of KL divergence, and 0 means the same probabilities. The branches "
            "add up to the whole. “80% sure” is the model's average probability for the likelier side.",
        )
        show_chart(distinction_bars(classes, found), "The divergence at each branch", "class_distinctions")

    with drill_down:
        st.subheader("Explain this branch", anchor=False)
        number = choose_branch(workspace.choices, classes, found.worst_first)
        growth = workspace.job(("branch", classes, number), lambda _: explain_branch(study, classes, number))
        if result := outcome(growth, "Growing a tree for this branch"):
            result = result.with_words(**vars(Wording.of(tree).fitted_to(result.tree)))
            st.markdown(markdown_text(result.headline))
            st.caption(f"On the held-out rows that come to this branch: {result.held_out.fidelity}.")
            tree_view(result.tree, key="class_branch_tree", height=300)
