"""Wording that several parts share."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from trepan_core.errors import Fix, FixableError, ModelError
from trepan_core.phrases import joined, listed


def several_targets(evidence: str) -> ModelError:
    return ModelError(
        f"The model predicts several labels or targets for each row ({evidence}), but a tree explains one. "
        "Wrap it in a function that returns one of them."
    )


def cannot_take_missing(columns: Iterable[Any]) -> ModelError:
    return ModelError(
        f"The model cannot take missing values, and the table has some in {listed(columns)}. "
        "Treat them as they were in training, or save an imputer inside the model."
    )


def needs_trust(files: Mapping[str, str]) -> FixableError:
    """`files` says what each one is."""
    kinds = joined([f"{name} is {what}" for name, what in files.items()], "and")
    return FixableError(
        f"{kinds}, which can run any code when it is loaded. Trust it only if you know who made "
        "it; an ONNX file needs no trust.",
        [Fix(f"I trust {joined(list(files), 'and')}: load it", {"trust": True})],
    )


@contextmanager
def blaming_the_model(failure: str, advice: str) -> Iterator[None]:
    """Turn whatever someone else's code raises into a ModelError."""
    try:
        yield
    except ModelError:
        raise
    except (Exception, SystemExit) as error:
        cause = " ".join(str(error).split())[:400].rstrip(".")
        raise ModelError(f"{failure} ({type(error).__name__}: {cause}). {advice}") from error


def answering(*notes: str) -> AbstractContextManager[None]:
    advice = "Check that the table has the columns and values that it was trained on."
    return blaming_the_model("The model failed to answer", " ".join(notes) or advice)
