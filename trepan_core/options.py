"""One description of an option serves Python, the command line and the dashboard."""

import json
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal

from trepan_core.errors import SettingsError
from trepan_core.phrases import joined

_MENTION = re.compile(r"[Tt]he option `(\w+)`")


@dataclass(frozen=True)
class Option:
    name: str
    label: str
    help: str
    kind: Literal["switch", "choice", "count", "fraction", "text", "names", "mapping"] = "text"
    default: Any = None
    choices: tuple[str, ...] = ()
    bounds: tuple[int, int] = (0, 0)
    optional: bool = False
    """Whether it takes None though that is not its default."""
    explicit: Literal["names", "mapping"] | None = None
    """The form in which a switch or a choice can be spelt out, column by column."""
    explicit_help: str = ""
    """How to write that form, which the dashboard's control does not take."""

    def __str__(self) -> str:
        return mention(self.name)

    def checked(self, value: Any) -> Any:
        """The value in its one plain form."""
        takes_none = self.optional or self.default is None
        if value is None and takes_none:
            return None
        if isinstance(value, Mapping) and "mapping" in (self.kind, self.explicit):
            return {str(name): _plain_entry(entry) for name, entry in value.items()} or self.default
        if self.explicit == "names" and isinstance(value, Iterable) and not isinstance(value, str | Mapping):
            return tuple(map(str, value)) or self.default
        if self.kind == "mapping":
            wanted = "a mapping by column name"
        elif self.kind == "count":
            low, high = self.bounds
            if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
                return int(value)
            wanted = f"a whole number from {low:,} to {high:,}"
        elif self.kind == "fraction":
            if isinstance(value, Real) and 0 < float(value) < 1:
                return float(value)
            wanted = "a number between 0 and 1, such as 0.2"
        elif self.kind in ("choice", "switch"):
            # Truthiness will not do for a switch: trust="no" must not trust.
            allowed = self.choices or (True, False)
            if (isinstance(value, str) or not isinstance(value, Iterable)) and british(value) in allowed:
                return british(value)
            spelt_out = {"names": ["a list of columns"], "mapping": ["a mapping by column name"], None: []}
            wanted = joined([*map(repr, allowed), *spelt_out[self.explicit]], "or")
        elif self.kind == "names":
            names = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
            return tuple(_plain(name) for name in names if name is not None)
        else:
            return _plain(value)
        raise SettingsError(
            f"{str(self).capitalize()} is {value!r}. Give {wanted}{', or None' * takes_none}."
        )


def mention(name: str) -> str:
    """The one way in which a message names an option: by its keyword, for a reader in Python."""
    return f"the option `{name}`"


def reworded(message: str, naming: Callable[[str], str]) -> str:
    """The message for another reader, who knows each option as `naming(keyword)`.

    This is done on the text, as a message may come from a worker process or a saved tree.
    """
    return _MENTION.sub(lambda found: naming(found[1]), message)


def flag(name: str) -> str:
    return "--seed" if name == "random_state" else "--" + name.replace("_", "-")


def as_flags(values: Mapping[str, Any]) -> str:
    """As typed on the command line: `--one-hot --inputs standardised`."""
    words = []
    for name, value in values.items():
        value = json.dumps(value, ensure_ascii=False) if isinstance(value, Mapping) else value
        items = [] if value is True else value if isinstance(value, list | tuple) else [value]
        words += [flag(name), *map(str, items)]
    return shlex.join(words)


def british(choice: Any) -> Any:
    return "standardised" if choice == "standardized" else choice


def _plain(name: Any) -> Any:
    name = name.item() if hasattr(name, "item") else name
    return name if isinstance(name, str | int | float) else str(name)


def _plain_entry(entry: Any) -> Any:
    if isinstance(entry, Mapping):
        return {None if key is None else _plain(key): _plain(value) for key, value in entry.items()}
    return _plain(entry)


def option(default: Any, kind: str, label: str, help: str, **limits: Any) -> Any:
    """A dataclass field that is an option."""
    return field(default=default, metadata={"kind": kind, "label": label, "help": help, **limits})


def options_of(holder: Any) -> dict[str, Option]:
    return {one.name: Option(one.name, default=one.default, **one.metadata) for one in fields(holder)}


def check_options(holder: Any) -> None:
    """For the `__post_init__` of a frozen dataclass of options."""
    for name, described in options_of(holder).items():
        object.__setattr__(holder, name, described.checked(getattr(holder, name)))
