import io
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest
from PIL import Image

from tests.export.trees import AWKWARD, AWKWARD_SCHEMA, HEART, PATIENT, named_after, random_tree
from trepan_core.errors import SettingsError
from trepan_core.export.pictures.typesetting import text_width, wrap
from trepan_core.targets.classes import class_colours


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def cards(svg):
    return {card.get("data-path"): card for card in ElementTree.fromstring(svg).iterfind(".//*[@data-path]")}


def box(card):
    left, top = map(float, re.findall(r"-?[\d.]+", card.get("transform")))
    return left, top, left + float(card[0].get("width")), top + float(card[0].get("height"))


def drawn_by_graphviz(dot):
    return pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot")


def test_a_picture_shows_each_condition_on_its_own_line():
    lines = [text.text for text in cards(HEART.to_svg())["yy"].iterfind("{*}text")]
    assert lines == ["At least 2 of these 3", "cholesterol > 240.5 or missing", "smoker is 1", "sex is male"]


def test_a_bar_divides_as_the_models_answers_do():
    healthy, sick = cards(HEART.to_svg())["n"].findall("{*}rect")[-2:]
    assert [healthy.get("fill"), sick.get("fill")] == class_colours(2)
    assert float(healthy.get("width")) / float(sick.get("width")) == pytest.approx(9, abs=1.5)


@pytest.mark.parametrize("deep", [False, True])
def test_cards_never_overlap_and_yes_is_on_the_left(deep):
    boxes = {path: box(card) for path, card in cards(random_tree(127, deep=deep).to_svg()).items()}
    assert len(boxes) == 127
    for a, b in combinations(boxes.values(), 2):
        assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]
    assert all(boxes[path][0] < boxes[path[:-1] + "n"][0] for path in boxes if path.endswith("y"))


def test_a_depth_limit_says_how_much_it_leaves_out():
    svg = HEART.to_svg(max_depth=1)
    assert list(cards(svg)) == ["", "y", "n"]
    assert "+4 more" in texts(svg)
    assert "+4 more" in texts(drawn_by_graphviz(HEART.to_dot(max_depth=1)))


def test_a_rows_way_is_shown_to_its_end_with_ticks_and_crosses():
    shown = cards(HEART.to_svg(max_depth=0, highlight=PATIENT))
    assert [path for path, card in shown.items() if card.get("opacity") is None] == ["", "y", "yy", "yyy"]
    assert [mark.get("class") for mark in shown["yy"].iterfind("{*}path")] == ["unmet", "met", "met"]
    assert "✓ smoker is 1" in texts(drawn_by_graphviz(HEART.to_dot(highlight=PATIENT)))


@pytest.mark.parametrize(
    ("options", "message"), [({"max_depth": -1}, "from 0 up"), ({"highlight": "nn"}, "no node")]
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(SettingsError, match=message):
        HEART.to_svg(**options)


@pytest.mark.parametrize("name", AWKWARD)
def test_names_stay_text_in_svg_dot_and_plain_text(name):
    tree, shown = named_after(name), name.replace("\n", " ")
    assert f"{shown} is " in " ".join(texts(tree.to_svg()))
    assert shown in texts(drawn_by_graphviz(tree.to_dot()))
    assert tree.to_text().splitlines()[1] == f"├─ yes: → {shown} (50% of rows)"


def test_a_control_character_does_not_spoil_the_xml():
    assert "a\ufffdb" in texts(named_after("a\x00b").to_svg())


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
@pytest.mark.parametrize("name", ["R&D <b>", "Größe", "возраст"])
def test_names_stay_text_in_pdf(name):
    read = subprocess.run(["pdftotext", "-", "-"], input=named_after(name).to_pdf(), capture_output=True)
    assert f"{name} is {name}" in read.stdout.decode()


def test_the_png_is_what_a_browser_makes_of_the_svg(page):
    tree = random_tree(7, schema=AWKWARD_SCHEMA, classes=AWKWARD[:3])
    page.set_content(tree.to_svg())
    seen = Image.open(io.BytesIO(page.locator("svg").screenshot())).convert("RGB")
    png = Image.open(io.BytesIO(tree.to_png())).convert("RGB")
    assert png.width == 3 * seen.width
    assert np.corrcoef(np.ravel(png.resize(seen.size)), np.ravel(seen))[0, 1] > 0.9


def test_a_png_too_large_to_open_is_refused():
    with pytest.raises(SettingsError, match="Limit its depth"):
        random_tree(1_023).to_png()


def test_many_threads_can_draw_at_once():
    tree = random_tree(31)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: tree.to_svg(), range(12))) == {tree.to_svg()}


def test_a_notebook_gets_as_much_of_the_tree_as_is_legible():
    assert HEART._repr_svg_() == HEART.to_svg()
    svg = random_tree(127)._repr_svg_()
    assert int(ElementTree.fromstring(svg).get("width")) <= 1_100
    assert any(text.endswith(" more") for text in texts(svg))


@pytest.mark.parametrize("name", ["very_long_name_" * 20, "年齢" * 100, "W" * 300])
def test_a_long_condition_loses_its_middle_and_keeps_its_number(name):
    lines = wrap(f"{name} ≤ 14.8", 150)
    assert len(lines) == 4
    assert lines[2].endswith("…")
    assert lines[3].endswith("≤ 14.8")
    assert max(map(text_width, lines)) < 160
