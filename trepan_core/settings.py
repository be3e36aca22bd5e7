"""The settings of a run. Each default, range and help text stands here, once."""

from dataclasses import dataclass, replace
from typing import Any, Self

from trepan_core.errors import SettingsError
from trepan_core.options import check_options, mention, option, options_of


@dataclass(frozen=True)
class Settings:
    max_nodes: int = option(
        31,
        "count",
        "MAX_NODES · how large",
        "The most nodes in the tree, leaves included.",
        bounds=(1, 1_023),
    )
    min_examples_per_node: int = option(
        1_000,
        "count",
        "MIN_EXAMPLES_PER_NODE · how sure",
        "The fewest rows behind each test. Where real rows run short, the model is asked about synthetic "
        "ones; 0 uses the real rows only.",
        bounds=(0, 100_000),
    )
    max_conditions: int = option(
        5,
        "count",
        "Conditions in one test",
        "The most conditions in one test; 1 gives an ordinary decision tree.",
        bounds=(1, 30),
    )
    max_total_conditions: int | None = option(
        None, "count", "Conditions in the whole tree", "The most conditions in all.", bounds=(0, 100_000)
    )
    method: str = option(
        "refined",
        "choice",
        "Method",
        "'refined' gives the most faithful tree; 'paper' is TREPAN as published.",
        choices=("refined", "paper"),
    )
    exclude: tuple[str | int, ...] = option(
        (),
        "names",
        "Columns that the tree may not test",
        "Columns that the model gets but the tree may not test.",
    )
    categorical: tuple[str | int, ...] = option(
        (), "names", "Codes", "Number columns whose values are codes, not amounts."
    )
    class_weight: str | None = option(
        None,
        "choice",
        "Give rare classes leaves of their own",
        "'balanced' makes each class count equally.",
        choices=("balanced",),
    )
    random_state: int | None = option(
        0, "count", "Seed", "The same seed gives the same tree.", bounds=(0, 2**32 - 1), optional=True
    )
    threshold: float | None = option(
        None,
        "fraction",
        "Cut-off",
        "The probability from which the positive class is chosen. By default the model decides.",
    )
    positive: str | int | float | bool | None = option(
        None,
        "text",
        "The class that a cut-off flags",
        "The class that the threshold is for. Of two classes, it is the second by default.",
    )
    probability_of: str | int | float | bool | None = option(
        None,
        "text",
        "Imitate its probability",
        "Grow a tree of the model's probability for this class, and not of its decisions.",
    )
    shape: str = option(
        "tree",
        "choice",
        "Shape",
        "'list' gives rules that are tried in turn, each with its conditions joined by 'and'.",
        choices=("tree", "list"),
    )
    pairs: bool = option(
        False,
        "switch",
        "Conditions on two columns",
        "Let a condition compare two number columns, as in Amount > 0.8 × Price.",
    )

    def __post_init__(self) -> None:
        check_options(self)
        if (self.shape, self.method) == ("list", "paper"):
            raise SettingsError("The paper method grows only trees. For a list, use the refined method.")
        if self.pairs and self.method == "paper":
            raise SettingsError(
                f"The paper method tests one column at a time. For {mention('pairs')}, use the refined "
                "method."
            )
        if self.probability_of is not None and self.threshold is not None:
            raise SettingsError(
                f"A tree of a probability has no cut-off. Give {mention('threshold')} or "
                f"{mention('probability_of')}, not both."
            )

    def changed(self, **values: Any) -> Self:
        """Like `dataclasses.replace`, but a misspelt name is the user's error rather than a TypeError."""
        if unknown := values.keys() - SETTINGS.keys():
            raise SettingsError(
                f"There is no setting {min(unknown)!r}. The settings are {', '.join(SETTINGS)}."
            )
        return replace(self, **values)


SETTINGS = options_of(Settings)
DEFAULTS = Settings()
PRESETS = {
    "Readable": Settings(max_nodes=15, max_conditions=3),
    "Balanced": DEFAULTS,
    "Closest": Settings(max_nodes=63, max_conditions=7, pairs=True),
}
