"""Naming a model's classes after the label column, and holding them against it."""

from collections.abc import Iterator, Sequence

from trepan_core.errors import Fix
from trepan_core.models.answers import Answers
from trepan_core.models.check.findings import Finding
from trepan_core.models.check.label import Label, best_pairing, scores_of
from trepan_core.models.feeding.recipe import ClassNames, Sourced
from trepan_core.models.feeding.spelling import match_values
from trepan_core.models.outputs import Decoder
from trepan_core.phrases import listed
from trepan_core.tables.schema import Category


def names_by_label(decoder: Decoder, lists_classes: bool, label: Label) -> ClassNames | None:
    """Codes stand for the label's sorted values, as in a LabelEncoder. A model's own words stay its own."""
    is_open_ended = decoder.kind == "labels" and not lists_classes
    own, matches = list(decoder.classes), match_values(decoder.classes, label.values)
    if len(set(matches.values())) == len(own):
        # The rows checked need not draw every class from a model that gives only labels.
        spelt = {value: one for one, value in matches.items()}
        pairs = (
            tuple((spelt.get(value, value), value) for value in label.values)
            if is_open_ended
            else tuple(matches.items())
        )
        return (
            Sourced(pairs, "read")
            if [repr(one) for one in own] != [repr(name) for _, name in pairs]
            else None
        )
    if any(isinstance(one, str) or (is_open_ended and isinstance(one, bool)) for one in own):
        return None
    codes = _all_codes(own, len(label.values)) if is_open_ended else own
    return (
        Sourced(tuple(zip(codes, label.values, strict=True)), "assumed")
        if len(codes) == len(label.values)
        else None
    )


def _all_codes(seen: Sequence[Category], n_values: int) -> Sequence[Category]:
    runs = (range(start, start + n_values) for start in (0, 1))
    # Without the highest code, it could as well be a model of fewer classes.
    return next((codes for codes in runs if n_values and codes[-1] in seen and set(seen) <= set(codes)), seen)


def judge_classes(decoder: Decoder, answers: Answers, label: Label, is_open: bool) -> Iterator[Finding]:
    """`is_open` is whether only the label has said in which order the classes are."""
    names, pairing = decoder.names, label.pairing_by_name(decoder.names)
    if not (label.codes >= 0).any():
        return
    accuracy, fit = label.accuracy(answers, pairing), label.fit(answers, pairing)
    if unknown := [value for code, value in enumerate(label.values) if code not in pairing]:
        yield Finding(
            "warning",
            f'The model has the classes {listed(names)}, but "{label.name}" holds {listed(unknown)}, so '
            "accuracy cannot be judged fairly. Check the label column, or give the class names.",
        )
        if len(unknown) == len(label.values):
            return
    elif fit and len(names) == len(label.values) and decoder.classes != names:
        best = best_pairing(scores_of(answers), label.codes, len(names))
        if (better := label.fit(answers, best)) and better.clearly_beats(fit):
            order = [label.values[code] for code in best]
            yield Finding(
                "stop" if is_open else "warning",
                f'With its classes in the order {listed(names)}, the model matches "{label.name}" on '
                f"{accuracy:.0%} of rows; in the order {listed(order)}, on "
                f"{label.accuracy(answers, best):.0%}.",
                (
                    Fix(f"Name the classes {listed(order)}", {"class_names": order}),
                    Fix("Keep the first order", {"class_names": list(names)}),
                ),
            )
            return
        renamed = [f"{old} is {new}" for old, new in zip(decoder.classes, names, strict=True) if old != new]
        shown = ", ".join(renamed[:10]) + ", …" * (len(renamed) > 10)
        how = ", as the label's values are sorted" * is_open
        yield Finding(
            "ok" if fit.beats_chance or not is_open else "warning",
            f"The model's classes are named{how}: {shown}.",
        )

    agreement = (
        f'The model matches "{label.name}" on {accuracy:.0%} of {(label.codes >= 0).sum():,} rows checked'
    )
    if fit is None or fit.beats_chance:
        yield Finding("ok", f"{agreement}.")
    else:
        yield Finding(
            "warning",
            f"{agreement}, which is no better than chance. Check the label column, and that the columns "
            "have the units and order of training.",
        )
