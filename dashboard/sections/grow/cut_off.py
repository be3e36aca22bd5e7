"""What is imitated of a model that gives probabilities: its classes at some cut-off, or one probability."""

from collections.abc import Callable

import streamlit as st

from dashboard.escaping import markdown_text
from dashboard.sections.common.widgets import showing
from trepan_core.models.answers import Answers
from trepan_core.phrases import in_reading_order, percent
from trepan_core.settings import SETTINGS, Settings
from trepan_core.tables.schema import Category
from trepan_core.targets.cut_off import CutOff, flagged

CUT_OFFS = (0.001, 0.002, 0.005, *(step / 100 for step in range(1, 100)), 0.995, 0.998, 0.999)
_OWN = "own"


def cut_off_slider(
    real: Answers, settings: Settings, change: Callable[..., None], class_words: Callable[[Category], str]
) -> None:
    """Of more than two classes, one must have been chosen first."""
    if (positive := _positive(real, settings)) is None or settings.probability_of is not None:
        return
    own = CutOff.in_force(real, positive)
    place = own.threshold if own else 0
    cut_offs = sorted({*CUT_OFFS, place, settings.threshold or place})
    # The model's own decisions stand where they belong on the scale, or else first.
    thresholds = [None if one == place and one != settings.threshold else one for one in cut_offs]
    words = {
        one or _OWN: f"{one or (place if own else 'None')} · flags {percent(share)} of rows"
        for one, share in zip(thresholds, flagged(real, positive, thresholds), strict=True)
    }
    st.select_slider(
        f'Cut-off for "{markdown_text(class_words(positive))}"',
        list(words),
        format_func=words.__getitem__,
        help="The probability from which the model gives this class. More has the choice of class.",
        **showing(
            "threshold",
            settings.threshold or _OWN,
            lambda new: change(threshold=None if new == _OWN else new),
        ),
    )


def probability_choices(
    real: Answers, settings: Settings, change: Callable[..., None], class_words: Callable[[Category], str]
) -> None:
    positive, is_imitated = _positive(real, settings), settings.probability_of is not None

    def choose(name: Category | None) -> None:
        # A cut-off for one class means something else for another.
        change(positive=name, threshold=None, probability_of=name if is_imitated else None)

    def imitate(is_on: bool) -> None:
        for_numbers = {"threshold": None, "method": "refined", "class_weight": None} if is_on else {}
        change(probability_of=positive if is_on else None, **for_numbers)

    st.selectbox(
        SETTINGS["positive"].label,
        in_reading_order(real.classes),
        0 if len(real.classes) == 2 else None,  # Only None lets the choice be cleared.
        class_words,
        placeholder="None",
        **showing("positive", positive, choose),
    )
    option = SETTINGS["probability_of"]
    st.toggle(
        option.label,
        help=option.help,
        disabled=positive is None,
        **showing(option.name, is_imitated, imitate),
    )


def _positive(real: Answers, settings: Settings) -> Category | None:
    return real.classes[1] if settings.positive is None and len(real.classes) == 2 else settings.positive
