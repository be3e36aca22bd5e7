"""Finds the layout in which a tree, or a part of it, is legible in a given room."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache

from trepan_core.export.pictures.card_parts import Card
from trepan_core.export.pictures.cards import card_of, stub
from trepan_core.export.pictures.diagram import Box, Diagram
from trepan_core.export.pictures.ladder import LIST_WIDTHS, Widths, across
from trepan_core.phrases import counted, joined
from trepan_core.tree import Tree
from trepan_core.tree.nodes import NO, ROOT, YES

_LADDERS = (LIST_WIDTHS, Widths(340, 170), Widths(250, 170), Widths(190, 130), Widths(640, 300))
_MOST_UPRIGHT = 63
"""More nodes than this are never legible side by side, so Graphviz need not try."""


class Fitting:
    def __init__(self, tree: Tree, numbered: bool = True, may_stand: bool = True) -> None:
        self.tree, self._numbered, self.may_stand = tree, numbered, may_stand and not tree.is_list
        self._card = cache(lambda path, width: card_of(tree, tree[path], width, numbered=numbered))

    def whole(self, room: Box, scale: float) -> Diagram:
        return self._fitted(self.tree.positions, {}, room, scale)

    def opened(
        self,
        tests: Collection[str],
        room: Box,
        scale: float,
        caption: Callable[[str], str] | None = None,
        origin: str | None = None,
    ) -> Diagram:
        """These tests, which hang together, and their children. A stub stands for all above and below."""
        top = min(tests, key=len)
        children = [test + turn for test in tests for turn in (YES, NO)]
        cut_off = [path for path in children if path not in tests and self.tree[path].test]
        stubs = {path: (caption or self._rules_below)(path) for path in cut_off}
        if top != ROOT:
            stubs[top[:-1]] = origin or counted(
                len(top), f"earlier {'rule' if self.tree.is_list else 'test'}"
            )
        paths = sorted({top, *children, *stubs}, key=self.tree.positions.__getitem__)
        return self._fitted(paths, stubs, room, scale)

    def way_to(self, path: str, room: Box, scale: float) -> Diagram:
        """As many of the last tests before a node as fit."""
        tests = [path[:-1]]
        diagram = self.opened(tests, room, scale)
        while tests[-1] != ROOT:
            tests.append(tests[-1][:-1])
            if (longer := self.opened(tests, room, scale)).scale_in(room) < scale:
                break
            diagram = longer
        return diagram

    def parts(self, room: Box, scale: float) -> Iterator[Diagram]:
        """Every node once, in diagrams that refer to each other as parts 1, 2, and so on."""
        if (whole := self.whole(room, scale)).scale_in(room) >= scale or not self.tree.tests:
            yield whole
            return
        waiting: list[tuple[str, str | None]] = [(ROOT, None)]
        captions: dict[str, str] = {}
        for number, (top, origin) in enumerate(waiting, 1):
            tests = self._most_that_fit(top, room, scale)
            for path in sorted(self._closed(tests), key=self.tree.positions.__getitem__):
                waiting.append((path, f"From part {number}"))
                captions[path] = f"See part {len(waiting)}"
            yield self.opened(tests, room, scale, captions.__getitem__, origin)

    def _most_that_fit(self, top: str, room: Box, scale: float) -> set[str]:
        """Small branches are finished first, so that few parts follow."""
        tests, refused = {top}, set[str]()

        def fits(more: set[str]) -> bool:
            return (
                self.opened(tests | more, room, scale, lambda _: "See part 100", "From part 100").scale_in(
                    room
                )
                >= scale
            )

        while closed := self._closed(tests) - refused:
            path = min(closed, key=lambda path: (len(self._tests_below(path)), path))
            branch = self._tests_below(path)
            if len(branch) <= _MOST_UPRIGHT // 2 and fits(branch):
                tests |= branch
            elif fits({path}):
                tests.add(path)
            else:
                refused.add(path)
        return tests

    def _closed(self, tests: set[str]) -> set[str]:
        return {test + turn for test in tests for turn in (YES, NO) if self.tree[test + turn].test} - tests

    def _tests_below(self, top: str) -> set[str]:
        return {node.path for node in self.tree.branch(top) if node.test}

    def _rules_below(self, top: str) -> str:
        leaves = [node.path for node in self.tree.branch(top) if node.is_leaf]
        if self.tree.is_list:
            return "Later rules"
        if not self._numbered or len(leaves) > 4:
            return f"{len(leaves):,} {'rules' if self._numbered else 'leaves'}"
        return f"Rules {joined([*map(str, sorted(self.tree.rule_numbers[leaf] for leaf in leaves))], 'and')}"

    def _fitted(self, paths: Collection[str], stubs: Mapping[str, str], room: Box, scale: float) -> Diagram:
        """The most familiar layout that reaches the scale, or else the one that comes nearest."""
        may_stand = self.may_stand and len(paths) <= _MOST_UPRIGHT
        tried, beside = [], across(paths)

        def card(path: str, widths: Widths | None) -> Card:
            width = widths and widths.of(self.tree[path], path in beside, path in stubs)
            return stub(stubs[path], width) if path in stubs else self._card(path, width)

        for widths in (None,) * may_stand + _LADDERS:
            tried.append(Diagram(self.tree, {path: card(path, widths) for path in paths}, widths is not None))
            if tried[-1].scale_in(room) >= scale:
                return tried[-1]
        return max(tried, key=lambda diagram: diagram.scale_in(room))
