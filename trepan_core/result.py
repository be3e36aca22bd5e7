"""What a study gives back: a tree with its growth, its held-out figures and its origin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isfinite
from pathlib import Path
from typing import Any

import pandas as pd

from trepan_core import export
from trepan_core.evaluation import Scorecard, Stability
from trepan_core.evaluation.scorecard import LOW_FIDELITY, constant_answer
from trepan_core.growth.steps import Step, worded
from trepan_core.models.feeding.recipe import Recipe
from trepan_core.phrases import one_line, with_unit
from trepan_core.questions.audit import Audit
from trepan_core.settings import Settings
from trepan_core.targets import Numbers
from trepan_core.targets.scores import Score
from trepan_core.tree import Node, Tree

UNCONFIRMED = "But the feeding is unconfirmed: to confirm it, give a column of the model's own predictions."


@dataclass(frozen=True)
class Provenance:
    """What it takes to grow the same tree again, besides the settings."""

    files: tuple[tuple[str, str], ...]
    """The name and SHA-256 of each file that the table and the model came from."""
    options: tuple[tuple[str, str], ...]
    """The options with which those files were read, where they are not the defaults."""
    label: str | None
    n_growth_rows: int
    has_test_table: bool
    """Whether the held-out rows are the user's own test table, and not a quarter set aside."""
    warnings: tuple[str, ...]
    """From the model check."""
    version: str
    recipe: Recipe | None = None
    """How the model was fed."""
    about_held_out: str | None = None
    """What was done about copies, and rows that belong together."""
    model: str | None = None
    """What to call it: by its files, its class, or the column that stands for it."""


@dataclass(frozen=True, repr=False)
class Explanation:
    """A tree with what a reader needs to judge it. It holds neither the model nor any rows."""

    steps: tuple[Step, ...]
    settings: Settings
    held_out: Scorecard
    provenance: Provenance

    @property
    def tree(self) -> Tree:
        return self.steps[-1].tree

    @property
    def fidelity(self) -> float:
        """On held-out rows: the share with the model's answer, or for numbers R² against the model."""
        return self.held_out.fidelity.value

    @property
    def is_confirmed(self) -> bool:
        """False if the model was fed by a guess, so that every figure may be that of another model."""
        return self.provenance.recipe is None or self.provenance.recipe.is_confirmed

    @property
    def headline(self) -> str:
        return self._figures + ("" if self.is_confirmed else f" {UNCONFIRMED}")

    @property
    def _figures(self) -> str:
        card, target, n_rules = self.held_out, self.tree.target, self.tree.n_leaves
        n_rules = max(1, n_rules - self.tree.is_list)  # "Otherwise" is not counted.
        rules, s = ("One rule", "s") if n_rules == 1 else (f"These {n_rules} rules", "")
        fidelity, miss = card.fidelity, card.typical_miss
        most = "only " * (fidelity.value < LOW_FIDELITY) + _spoken(fidelity.figure)
        end = ": take the tree as a rough guide." if card.is_low else "."
        if not (miss and isinstance(target, Numbers)):
            return f"{rules} give{s} the model's answer on {most} of new rows{self._reservation}{end}"
        if not self.tree.tests and fidelity.value == 1:
            return f"The model's {target.subject} is {self.tree.words(self.tree.root)} on every new row."
        likely = miss.likely() if isfinite(miss.doubt) else "too few rows for an interval"
        return (
            f"{rules} explain{s} {most} of the variation in the model's {target.subject} on new rows (likely "
            f"{_spoken(fidelity.likely())}), with a typical miss of {with_unit(miss.figure, target.unit)} "
            f"({likely}){end}"
        )

    @property
    def _reservation(self) -> str:
        """What the one figure for all classes would hide."""
        card, target = self.held_out, self.tree.target
        if ill_served := card.ill_served:
            (label, share), *others = ill_served
            more = f" (one of {len(ill_served)} weak classes)" if others else ""
            but = "and" if card.fidelity.value < LOW_FIDELITY else "but"
            whose = f'that it calls "{target.words(label)}"'
            few = f"just {share.hits:,}" if share.hits else "none"
            return f", {but} on {few} of the {share.count:,} {whose}{more}"
        if card.is_no_better_than_constant and self.tree.tests:
            return f', no more than always answering "{target.words(constant_answer(self.steps))}" would'
        return ""

    def score_at(self, node: Node) -> Score:
        """How the tree fares on the held-out rows that reach a node."""
        return self.held_out.by_node[self.tree.positions[node.path]]

    def outcome_at(self, node: Node) -> str:
        """What the label says of the held-out rows that reach a node. Empty if it says nothing."""
        outcomes = self.held_out.outcomes
        outcome = outcomes[self.tree.positions[node.path]] if outcomes else None
        return self.tree.target.outcome_words(node.answer, outcome) if outcome and outcome.count else ""

    def with_words(self, **words: Any) -> "Explanation":
        """The same in the audience's words; see `Wording`. They replace any that it had."""
        return replace(self, steps=worded(self.steps, self.tree.with_words(**words)))

    def __repr__(self) -> str:
        doubt = "" if self.is_confirmed else ", unconfirmed"
        return f"Explanation({self.tree!r}, fidelity={self.held_out.fidelity}{doubt})"

    def to_text(self) -> str:
        warnings = "".join(f"Warning: {one_line(warning)}\n" for warning in self.provenance.warnings)
        tree = export.to_text(self.tree, self.outcome_at)
        return f"{self.headline}\nHeld-out fidelity: {self.held_out.fidelity}\n{warnings}\n{tree}"

    def to_rules(self) -> pd.DataFrame:
        """One row a leaf: its rule, answer and reach, and its held-out figure with a 95% interval."""
        return export.to_rules(self.tree, self.held_out)

    def to_csv(self) -> str:
        return export.to_csv(self.to_rules())

    def to_html(
        self,
        *,
        rows: Any = None,
        title: str | None = None,
        stability: Stability | None = None,
        audits: Sequence[Audit] = (),
    ) -> str:
        """A report that works offline. It holds no rows, unless `rows` gives some to show as examples."""
        return export.to_html(export.Story(self, title, stability, audits), rows)

    def to_pptx(
        self, *, title: str | None = None, stability: Stability | None = None, audits: Sequence[Audit] = ()
    ) -> bytes:
        """Slides that tell the story, with the tree as shapes that can be edited."""
        return export.to_pptx(export.Story(self, title, stability, audits))

    def to_json(self) -> str:
        return export.explanation_to_json(self)

    @staticmethod
    def from_json(text: str | bytes) -> "Explanation":
        return export.explanation_from_json(text)

    def save(self, path: str | Path, **options: Any) -> None:
        """Write the format that the extension names; `load` opens .json. See `export.Options`."""
        export.save(self, path, **options)

    @staticmethod
    def load(path: str | Path) -> "Explanation":
        return export.explanation_from_json(export.read_saved(path))

    def _repr_html_(self) -> str:
        return export.to_notebook_html(self)


def _spoken(figures: str) -> str:
    return figures.replace(">", "over ").replace("<", "under ")
