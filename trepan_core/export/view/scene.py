"""What the browser needs to show a tree or to play its growth, as plain values."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from trepan_core.export.changes import changed_nodes
from trepan_core.export.pictures.card_parts import Card
from trepan_core.export.pictures.cards import edge_width, usual_card
from trepan_core.export.pictures.diagram import Diagram
from trepan_core.export.pictures.ladder import LIST_WIDTHS, PHONE_WIDTHS, RAIL, RUNG, Widths
from trepan_core.export.pictures.layout import COLUMN_GAP, LEVEL_GAP
from trepan_core.export.pictures.typesetting import FONT, FONT_SIZE
from trepan_core.growth.steps import Action, Step
from trepan_core.phrases import percent, reading_order
from trepan_core.tree import Node, Tree
from trepan_core.tree.condition_text import footnotes, inline_words

if TYPE_CHECKING:
    from trepan_core.result import Explanation

Scene = dict[str, Any]
_CLASSES_IN_A_TIP = 5


def scene_of(tree: Tree, row: Any = None, notes: Mapping[str, str] | None = None) -> Scene:
    """With `row`, its way is picked out and its conditions ticked or crossed. `notes` join the tooltips."""
    way = None if row is None else tree.trace(row)

    def drawn(widths: Widths) -> Scene:
        met = way.met if way else {}
        cards = {node.path: usual_card(tree, node, met.get(node.path), widths=widths) for node in tree.nodes}
        nodes = {node.path: _described(tree, node, cards[node.path]) for node in tree.nodes}
        return _scene(tree, cards, [{"nodes": nodes, "gone": []}])

    narrow = drawn(PHONE_WIDTHS) if tree.is_list else None
    return drawn(LIST_WIDTHS) | {
        "narrow": narrow,
        "highlight": way and way.leaf.path,
        "notes": dict(notes or {}),
    }


def held_out_notes(result: "Explanation") -> dict[str, str]:
    """For each node's tooltip, how the tree fared on the held-out rows that reach it."""
    return {
        node.path: f"On held-out rows here, {share.title.lower()} {share}."
        if share.count
        else "No held-out row comes here."
        for node, share in zip(result.tree.nodes, result.held_out.by_node, strict=True)
    }


class GrowthFrames:
    """One run's steps as frames. A frame holds only what its step changed, and is made once."""

    def __init__(self, run_id: str, widths: Widths = LIST_WIDTHS) -> None:
        self.run_id, self._widths = run_id, widths
        self._narrow = None if widths == PHONE_WIDTHS else GrowthFrames(run_id, PHONE_WIDTHS)
        self._frames: list[dict[str, Any]] = []
        self._nodes: dict[str, Node] = {}
        self._cards: dict[str, Card] = {}
        self._scene: Scene = {}

    def scene(self, steps: Sequence[Step]) -> Scene:
        """`steps` are all the run's steps so far."""
        if unseen := steps[len(self._frames) :]:
            self._frames = self._frames + [self._frame(step) for step in unseen]
            tree = unseen[-1].tree
            cards = {path: self._cards[path] for path in tree.positions}
            narrow = self._narrow.scene(steps) if self._narrow and tree.is_list else None
            self._scene = _scene(tree, cards, self._frames) | {"run": self.run_id, "narrow": narrow}
        return self._scene

    def _frame(self, step: Step) -> dict[str, Any]:
        tree, before = step.tree, self._nodes
        self._nodes = {node.path: node for node in tree.nodes}
        # Rules get their numbers at the end, as each split would change them.
        is_finished = step.action is Action.FINISH
        changed = tree.nodes if is_finished else changed_nodes(before, tree)
        self._cards |= {
            node.path: usual_card(tree, node, None, is_finished, self._widths) for node in changed
        }
        return {
            "nodes": {node.path: _described(tree, node, self._cards[node.path]) for node in changed},
            "gone": [path for path in before if path not in self._nodes],
            "action": str(step.action),
            "path": step.path,
            "sentence": step.sentence,
        }


def _scene(tree: Tree, cards: Mapping[str, Card], frames: list[dict[str, Any]]) -> Scene:
    classes = zip(tree.target.legend, tree.target.colours, strict=True)
    return {
        "frames": frames,
        "places": Diagram(tree, cards, tree.is_list).places,
        "gaps": {
            "column": COLUMN_GAP,
            "level": LEVEL_GAP,
            "ladder": {"rail": RAIL, "rung": RUNG} if tree.is_list else None,
        },
        "font": f"{FONT_SIZE}px {FONT}",
        "note": tree.target.note,
        "classes": [{"name": name, "colour": colour} for name, colour in classes],
        "legend": reading_order(tree.target.legend),
    }


def _described(tree: Tree, node: Node, card: Card) -> dict[str, Any]:
    return {
        "width": card.width,
        "height": card.height,
        "svg": card.svg,
        "edgeWidth": edge_width(node, tree.is_list),
        "isLeaf": node.is_leaf,
        "label": node.label,
        "reach": round(node.reach, 6),
        "title": inline_words(node.test, tree.schema) if node.test else tree.words(node),
        "footnotes": footnotes(node.test.conditions, tree.schema) if node.test else [],
        "summary": f"About {percent(node.reach)} of rows come here.",
        "mix": [(label, percent(share)) for label, share in node.commonest(_CLASSES_IN_A_TIP)],
        "stop": node.stop and node.stop.reason,
    }
