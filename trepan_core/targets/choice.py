"""The target that a model's answers and the settings call for."""

from trepan_core.models.answers import Answers
from trepan_core.settings import Settings
from trepan_core.targets.classes import Classes
from trepan_core.targets.target import Target


def target_for(real: Answers, settings: Settings) -> Target:
    classes = Classes(real.classes)
    return classes.balanced(real) if settings.class_weight else classes
