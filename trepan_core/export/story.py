"""What an audience is told of a model. Present, the report and the slides all take their words from here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from trepan_core.evaluation import Stability
from trepan_core.phrases import counted, joined, one_line, percent, quoted, with_unit
from trepan_core.questions.audit import Audit
from trepan_core.result import Explanation
from trepan_core.targets import Numbers
from trepan_core.targets.scores import Miss, Score
from trepan_core.tree import Node, Tree
from trepan_core.tree.conditions import columns_in
from trepan_core.tree.rules import Rule

_ONE_BREATH = 170
"""In characters. Of a longer rule, only the last test is said."""
_WEAK_AGREEMENT, _WEAK_MISS, _FEW_ROWS, _MOST_NAMED = 0.75, 2, 5, 5
_SOURCES = {
    "read": "read from the model",
    "stated": "stated by the user",
    "proved": "proved by the model's own predictions",
    "assumed": "assumed as the usual way",
}


class Figure(NamedTuple):
    name: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Story:
    result: Explanation
    given_title: str | None = None
    stability: Stability | None = None
    audits: Sequence[Audit] = ()
    day: date = field(default_factory=date.today)

    @property
    def tree(self) -> Tree:
        return self.result.tree

    @property
    def title(self) -> str:
        target, label = self.tree.target, self.result.provenance.label
        if isinstance(target, Numbers):
            usual = f"What sets the model's {target.subject}?"
        else:
            usual = f"How does the model decide {quoted(label)}?" if label else "How does the model decide?"
        return one_line(self.given_title or usual)

    @property
    def byline(self) -> str:
        model = self.result.provenance.model
        day = f"{self.day.day} {self.day:%B %Y}"
        return one_line(f"Model: {model} · {day}") if model else day

    @property
    def facts(self) -> list[Figure]:
        """What a reviewer asks first."""
        tree = self.tree
        cut_off = tree.target.note.removeprefix("Cut-off: ") if tree.classes else ""
        columns = [tree.schema[name].title for name, _ in self.importance[:_MOST_NAMED]]
        facts = {
            "Checked on": f"{counted(self.result.held_out.fidelity.count, 'row')} that the tree never saw.",
            "Cut-off": cut_off[:1].upper() + cut_off[1:],
            "Feeding": self._feeding,
            "Columns that matter most": columns and f"{joined(columns, 'and')}.",
            "Stability": self._steadiness,
        }
        return [Figure(name, one_line(str(words))) for name, words in facts.items() if words]

    @property
    def importance(self) -> list[tuple[str, float]]:
        return [(name, loss) for name, loss in self.result.held_out.importance if loss > 0]

    def sentence(self, leaf: Node, longest: int = _ONE_BREATH) -> str:
        tree, rule = self.tree, self.tree.rule(leaf)
        answer = f"the answer is {'about ' * bool(tree.caveat(leaf) and leaf.amount)}{tree.quoted(leaf)}"
        answer += ", though the model is divided" * leaf.is_divided
        if not (conditions := " and ".join(rule.parts(brief=True))):
            return f"{'Otherwise' if leaf.path else 'For every row'}, {answer}."
        if len(conditions) <= longest:
            return f"{'Otherwise, if' if rule.n_earlier else 'If'} {conditions}, {answer}."
        *earlier, last = tree.tests_to(leaf)
        if len(words := " and ".join(Rule.of([last], tree.schema).parts(brief=True))) <= longest:
            return f"After {counted(len(earlier), 'other test')} on this path: if {words}, {answer}."
        names = [tree.schema[name].title for name in columns_in(last.conditions)]
        return f"After a last test of {joined(names, 'and')}, {answer}."

    def figures(self, leaf: Node) -> list[Figure]:
        """How many rows a rule covers, how well it follows the model, and what really happened to them."""
        figures = [
            Figure("It covers", f"{percent(leaf.reach)} of rows"),
            self.fidelity(self.result.score_at(leaf)),
        ]
        if (outcome := self.result.outcome_at(leaf)) and self.result.score_at(leaf).count >= _FEW_ROWS:
            words, _, rows = outcome.rpartition(" (")
            figures.append(Figure("In reality", words, rows.removesuffix(")")))
        return figures

    def fidelity(self, score: Score, decimals: int = 0) -> Figure:
        if not score.count:
            return Figure("Not checked", "No new row comes here")
        if score.count < _FEW_ROWS:
            return Figure("Hardly checked", f"Only {counted(score.count, 'new row')}")
        return Figure(
            score.title, self._value(score, decimals), f"{score.rows('new row')}\nLikely {score.likely()}"
        )

    @property
    def doubts(self) -> list[str]:
        """Where this tree in particular should not be relied on, the gravest first."""
        return [one_line(doubt) for doubt in (*self.result.provenance.warnings, *self._weak_spots())]

    def _value(self, score: Score, decimals: int = 0) -> str:
        target, number = self.tree.target, score.words(score.value, decimals)
        return (
            with_unit(number, target.unit)
            if isinstance(score, Miss) and isinstance(target, Numbers)
            else number
        )

    def _weak_spots(self) -> Iterator[str]:
        tree, card = self.tree, self.result.held_out
        for label, share in card.ill_served[:2]:
            yield (
                f'When the model answers "{tree.target.words(label)}", the tree agrees on '
                f"{share.rows('new row')}."
            )
        scores = {number: self.result.score_at(tree[path]) for path, number in tree.rule_numbers.items()}
        checked = {number: score for number, score in scores.items() if score.count >= _FEW_ROWS}
        if miss := card.typical_miss:
            weak = [number for number, score in checked.items() if score.value > _WEAK_MISS * miss.value]
            how = f"the typical miss is over twice the {self._value(miss)} of the whole tree"
        else:
            weak = [number for number, score in checked.items() if score.value < _WEAK_AGREEMENT]
            how = "the model disagrees on more than one new row in four"
        if weak and tree.tests:
            yield f"Under {self._named(weak)}, {how}."
        if unchecked := [number for number in scores if number not in checked]:
            each = " each" * (len(unchecked) > 1)
            yield f"Too few new rows, under {_FEW_ROWS}{each}, came to check {self._named(unchecked)}."

    def _named(self, numbers: list[int]) -> str:
        leaves = self.tree.numbered_leaves
        reach = f"({percent(min(1, sum(leaves[number - 1].reach for number in numbers)))} of rows)"
        if len(numbers) > 2 * _MOST_NAMED:
            return f"{len(numbers):,} of the rules {reach}"
        return f"rule{'s' * (len(numbers) > 1)} {joined([*map(str, numbers)], 'and')} {reach}"

    @property
    def _feeding(self) -> str:
        if (recipe := self.result.provenance.recipe) is None:
            return ""
        if not recipe.is_confirmed:
            return "Unconfirmed. Part of the way from the table to the model is a guess."
        sources = {line.source for line in recipe.lines()}
        how = joined([words for source, words in _SOURCES.items() if source in sources], "or")
        inputs = (
            "The columns are prepared for the model"
            if recipe.steps
            else "The columns go straight to the model"
        )
        return f"{inputs}, in a way that was {how}."

    @property
    def _steadiness(self) -> str:
        if (stability := self.stability) is None:
            return ""
        n_trees, alike = len(stability.trees), percent(max(stability.agreement, 0))
        shared = [self.tree.schema[name].title for name, count in stability.columns if count == n_trees]
        agree = f"agree on {alike} of new rows" if self.tree.classes else f"share {alike} of their variation"
        columns = (
            f"All test {joined(shared[:_MOST_NAMED], 'and')}." if shared else "No column is in all of them."
        )
        return f"Of {n_trees} trees from as many seeds, any two on average {agree}. {columns}"


LIMITS = (
    "The rules describe the model, not the world. Where the model is wrong or unfair, so are they.",
    "They hold for rows like those in the table. On rows of another kind, tree and model may differ far "
    "more.",
)
"""True of every tree."""
