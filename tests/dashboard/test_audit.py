from io import BytesIO

import pytest
from pptx import Presentation

from dashboard.state.audits import CHANGES, ERRORS, GROUPS, change_request, shared_audits
from trepan_core import TrepanError


def test_the_demo_answers_each_question_and_shares_what_is_asked_for(app):
    app.screen.button("demo_credit").click()
    workspace = app.run().settle().go_to("audit").settle().visit.workspace
    assert "Records is yes" in app.text
    app.widget("toggle", f"rows_{CHANGES}_0").set_value(True)
    rows = app.run().screen.dataframe[0].value
    assert (rows["Records"] == "yes").all()
    assert rows["The model"][0] != rows["The other model"][0]

    assert "may have been trained" not in app.open_tab("audit_view", ERRORS).text
    assert "Marital is separated" in app.open_tab("audit_view", GROUPS).text
    app.widget("toggle", f"share_{GROUPS}").set_value(True)
    app.run()
    [audit] = shared_audits(workspace, result := workspace.explanation)
    slides = Presentation(BytesIO(result.to_pptx(audits=[audit]))).slides
    assert audit.headline in [
        line
        for slide in slides
        for shape in slide.shapes
        if shape.has_text_frame
        for line in shape.text_frame.text.splitlines()
    ]
    assert "Changing Marital alone" in result.to_html(audits=[audit])

    change_request(workspace, group=None)
    with pytest.raises(TrepanError, match="has no answer now"):
        shared_audits(workspace, result)


def test_a_second_model_that_does_not_fit_leaves_the_first_as_it_was(heart, demos):
    run = heart.visit.workspace.run
    heart.go_to("audit").upload("other", "penguins.onnx", (demos / "penguins.onnx").read_bytes()).settle()
    assert "bill_length_mm" in heart.errors
    heart.upload("other", "same.onnx", (demos / "heart.onnx").read_bytes()).settle()
    assert "0 of the 297 answers differ" in heart.text
    assert heart.visit.workspace.run is run
