"""Recognising the same column, category or class under another spelling."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any


def as_text(value: Any) -> str:
    """1, 1.0 and "1" all give "1": a code is the same code however it was stored."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def match_columns(wanted: Sequence[str], present: Sequence[str]) -> dict[str, str]:
    """The table's column for each of the model's names that has one."""
    matches: dict[str, str] = {}
    for key in (
        str,
        _as_pandas_reads_it,
        _without_punctuation,
        lambda name: _without_punctuation(name).lower(),
        without_branch,
    ):
        taken = set(matches.values())
        free = _by_unique((name for name in present if name not in taken), key)
        open_names = _by_unique((name for name in wanted if name not in matches), key)
        matches |= {name: free[form] for form, name in open_names.items() if form in free}
    return matches


def match_values(found: Iterable[Any], known: Sequence[Any]) -> dict[Any, Any]:
    """The known value for each one found that has one. `Aa` matches `aa` only if `Aa` is not known too."""
    indexes = [(key, _by_unique(known, key)) for key in (as_text, folded, _as_number)]
    matches = {}
    for value in found:
        for key, index in indexes:
            if key(value) in index:
                matches[value] = index[key(value)]
                break
    return matches


def folded(value: Any) -> str:
    return as_text(value).strip().casefold()


def without_branch(name: str) -> str:
    """A ColumnTransformer calls its outputs "num__age"."""
    return re.sub(r"^[\w-]+?__(?=.)", "", name)


def _as_number(value: Any) -> float | str:
    try:
        return float(value)
    except (TypeError, ValueError):
        return folded(value)


def _without_punctuation(name: str) -> str:
    # skl2onnx and LightGBM put underscores in place of spaces and signs.
    return re.sub(r"\W", "_", name.strip()).strip("_")


def _as_pandas_reads_it(name: str) -> str:
    # We name a second "a" and an empty header "a (2)" and "x3"; pandas, at training, "a.1" and "Unnamed: 3".
    name = re.sub(r" \((\d+)\)$", lambda copy: f".{int(copy[1]) - 1}", name)
    return re.sub(r"^x(\d+)$", r"Unnamed: \1", name)


def _by_unique(values: Iterable[Any], key: Callable[[Any], Any]) -> dict[Any, Any]:
    keyed = [(key(value), value) for value in values]
    counts = Counter(form for form, _ in keyed)
    return {form: value for form, value in keyed if counts[form] == 1}
