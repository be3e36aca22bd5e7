"""The story and the growth as slides that fill the window. It is a page, so that Back leaves it."""

from dataclasses import replace

from dashboard.components.slide_show import slide_show
from dashboard.sections.common.sharing import story_of
from dashboard.sections.common.waiting import need_explanation, need_workspace
from dashboard.sections.common.widgets import go_to
from dashboard.state.audits import shared_audits
from trepan_core.export.talk.growing import growth_slides
from trepan_core.export.talk.telling import story_slides

workspace = need_workspace("Tell an audience how a model decides")
explanation = need_explanation(workspace)
story = replace(story_of(workspace, explanation), audits=shared_audits(workspace, explanation))
slide_show(
    {"The story": story_slides(story), "The growth": growth_slides(story)},
    talk_id=workspace.run.id,
    on_leave=lambda: go_to("grow"),
)
