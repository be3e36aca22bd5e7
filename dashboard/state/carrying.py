"""Moving a workspace to new inputs. Every field stays, but for those that the change makes untrue."""

from dataclasses import replace

from dashboard.state.intake import Intake
from dashboard.state.run import Run
from dashboard.state.workspace import Workspace
from trepan_core.reuse import fitting_settings
from trepan_core.settings import PRESETS, Settings
from trepan_core.study import Study


def fresh(intake: Intake) -> Workspace:
    return Workspace(intake.inputs.title, Run.start(intake, PRESETS["Readable"]), intake, intake.inputs)


def moved(workspace: Workspace, intake: Intake, saved: Run | None = None) -> Workspace:
    """`saved` is a saved tree to show, judged on this intake. Otherwise the tree is regrown if need be."""
    study = intake.study
    assert study is not None
    new = replace(workspace.released(), title=intake.inputs.title, intake=intake, inputs=intake.inputs)
    if new.run.basis != intake.basis:
        _forget_rows(new, workspace.intake, study)
    if saved:
        is_same_tree = saved.as_saved is new.run.as_saved
        new.pins = [saved if pin is new.run and is_same_tree else pin for pin in new.pins]
        new.run, new.saved, new.selected = saved, saved, new.selected if is_same_tree else None
    elif new.run.basis != intake.basis or new.run.explanation is None:
        excluded = (*new.run.settings.exclude, *new.absent_exclusions)
        settings = replace(_without_stray_cut_off(workspace, study), exclude=excluded)
        new.absent_exclusions = tuple(name for name in excluded if name not in study.check.features)
        new.run, new.selected = Run.start(intake, fitting_settings(settings, study), new.wording), None
    return new


def _forget_rows(workspace: Workspace, before: Intake | None, study: Study) -> None:
    """A row that was edited is the visitor's own, and stays while it has the right columns."""
    workspace.sweep = None
    kinds = _kinds(study)
    old = _kinds(before.study) if before and before.study else kinds
    if workspace.row_name or old != kinds or list(workspace.row or ()) != list(kinds):
        workspace.row = workspace.row_name = None
    if old.keys().isdisjoint(kinds):
        workspace.pins, workspace.saved, workspace.choices = [], None, {}


def _kinds(study: Study) -> dict[str, str]:
    return {name: study.check.roles[name] for name in study.check.features}


def _without_stray_cut_off(workspace: Workspace, study: Study) -> Settings:
    """One that names no class is for the second, which may be another now."""
    settings, before = workspace.run.settings, workspace.study
    has_other_classes = before is not None and before.growth.answers.classes != study.growth.answers.classes
    return replace(settings, threshold=None) if has_other_classes and settings.positive is None else settings
