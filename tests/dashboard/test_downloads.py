from tests.export.explanations import explained
from tests.export.trees import random_tree


def test_a_picture_that_is_too_wide_says_so_until_its_depth_is_limited(app):
    app.visit.open_saved("wide.json", explained(random_tree(1_023)))
    app.go_to("trust").open_tab("trust_view", "Download").click(".png")
    assert "Limit its depth" in app.errors
    assert "Limit its depth" in app.click(".txt").errors
    app.widget("number_input", "depth").set_value(2)
    assert app.click(".png").errors == ""
    files = app.screen.session_state["download_requests"].saver.files
    assert [file["name"] for file in files] == ["wide.txt", "wide.png"]
