"""The settings of a run. Each default, range and help text stands here, once."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any, Self

from trepan_core.errors import SettingsError


@dataclass(frozen=True)
class Spec:
    """What a setting means, and the values that it takes: a range, some choices, or else column names."""

    help: str
    bounds: tuple[int, int] | None = None
    choices: tuple[str, ...] = ()
    optional: bool = False

    def checked(self, name: str, value: Any) -> Any:
        if value is None and self.optional:
            return None
        or_none = ", or None" if self.optional else ""
        if self.bounds:
            low, high = self.bounds
            if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
                return int(value)
            raise SettingsError(
                f"{name} is {value!r}. Give a whole number from {low:,} to {high:,}{or_none}."
            )
        if self.choices:
            if isinstance(value, str) and value in self.choices:
                return value
            raise SettingsError(f"{name} is {value!r}. Give {' or '.join(map(repr, self.choices))}{or_none}.")
        names = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        return tuple(name if isinstance(name, str) else _position(name) for name in names if name is not None)


def _position(column: Any) -> int | str:
    return int(column) if isinstance(column, Integral) else str(column)


def _setting(default: Any, help: str, **values: Any) -> Any:
    return field(default=default, metadata={"spec": Spec(help, **values)})


@dataclass(frozen=True)
class Settings:
    max_nodes: int = _setting(31, "The most nodes in the tree, leaves included.", bounds=(1, 1_023))
    min_examples_per_node: int = _setting(
        1_000,
        "The fewest rows behind each test. Where real rows run short, the model is asked about synthetic "
        "ones; 0 uses the real rows only.",
        bounds=(0, 100_000),
    )
    max_conditions: int = _setting(
        5, "The most conditions in one test; 1 gives an ordinary decision tree.", bounds=(1, 30)
    )
    max_total_conditions: int | None = _setting(
        None, "The most conditions in the whole tree.", bounds=(0, 100_000), optional=True
    )
    method: str = _setting(
        "refined",
        "'refined' gives the most faithful tree; 'paper' is TREPAN as published.",
        choices=("refined", "paper"),
    )
    exclude: tuple[str | int, ...] = _setting((), "Columns that the model gets but the tree may not test.")
    categorical: tuple[str | int, ...] = _setting((), "Number columns whose values are codes, not amounts.")
    class_weight: str | None = _setting(
        None, "'balanced' gives rare classes leaves of their own.", choices=("balanced",), optional=True
    )
    random_state: int | None = _setting(
        0, "The seed: the same seed gives the same tree.", bounds=(0, 2**32 - 1), optional=True
    )

    def __post_init__(self) -> None:
        for name, spec in SPECS.items():
            object.__setattr__(self, name, spec.checked(name, getattr(self, name)))

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Like the constructor, but a misspelt name is the user's error rather than a TypeError."""
        if unknown := values.keys() - SPECS.keys():
            raise SettingsError(f"There is no setting {min(unknown)!r}. The settings are {', '.join(SPECS)}.")
        return cls(**values)


SPECS: dict[str, Spec] = {setting.name: setting.metadata["spec"] for setting in fields(Settings)}
DEFAULTS = Settings()
PRESETS = {
    "Readable": Settings(max_nodes=15, max_conditions=3),
    "Balanced": DEFAULTS,
    "Closest": Settings(max_nodes=63, max_conditions=7),
}
