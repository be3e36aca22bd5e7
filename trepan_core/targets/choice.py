"""The target that a model's answers and the settings call for."""

from trepan_core.errors import SettingsError
from trepan_core.models.answers import Answers
from trepan_core.models.feeding.spelling import match_values
from trepan_core.options import mention
from trepan_core.phrases import listed
from trepan_core.settings import Settings
from trepan_core.tables.schema import Category
from trepan_core.targets.classes import Classes
from trepan_core.targets.cut_off import CutOff
from trepan_core.targets.numbers import Numbers
from trepan_core.targets.target import Target


def target_for(real: Answers, settings: Settings) -> Target:
    _require_probabilities(real, settings)
    if settings.probability_of is not None:
        return _numbers(real, settings, class_named(settings.probability_of, real, "probability_of"))
    if real.are_numbers:
        return _numbers(real, settings, None)
    classes = Classes(real.classes, cut_off=_cut_off(real, settings))
    return classes.balanced(real) if settings.class_weight else classes


def class_named(given: Category, real: Answers, setting: str) -> Category:
    """On a command line, the class 1 is the text "1"."""
    if given not in (found := match_values([given], real.classes)):
        raise SettingsError(
            f"{mention(setting).capitalize()} is {given!r}, but the model's classes are "
            f"{listed(real.classes, 30)}. Give one of them."
        )
    return found[given]


def _numbers(real: Answers, settings: Settings, probability_of: Category | None) -> Numbers:
    if settings.method == "paper":
        raise SettingsError(
            "The paper method needs classes, and this tree gives numbers. Use the refined method."
        )
    if settings.class_weight:
        raise SettingsError(
            f"This tree gives numbers, and {mention('class_weight')} needs classes. Leave it out."
        )
    return Numbers.of(real, probability_of)


def _cut_off(real: Answers, settings: Settings) -> CutOff | None:
    if settings.positive is not None:
        positive = class_named(settings.positive, real, "positive")
    elif settings.threshold is None or len(real.classes) == 2:
        positive = real.classes[-1]
    else:
        raise SettingsError(
            f"The model has the classes {listed(real.classes, 30)}. Say with {mention('positive')} which of "
            "them the cut-off is for."
        )
    return (
        CutOff.in_force(real, positive)
        if settings.threshold is None
        else CutOff(positive, settings.threshold)
    )


def _require_probabilities(real: Answers, settings: Settings) -> None:
    given = [
        name for name in ("threshold", "positive", "probability_of") if getattr(settings, name) is not None
    ]
    if given and real.are_numbers:
        raise SettingsError(
            f"The model gives a number, and {mention(given[0])} needs classes. Leave it out; or, if that "
            f"number is a probability, set {mention('outputs')} to 'probabilities'."
        )
    if given and real.probabilities is None:
        raise SettingsError(
            f"The model gives only classes, and {mention(given[0])} needs probabilities. Leave it out, or "
            "give a model that returns probabilities."
        )
