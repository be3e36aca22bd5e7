// The nodes and edges on the stage. New ones grow out of their parents while the others glide.

import { set, svg } from "./dom.js";
import { courseOf } from "./edges.js";
import { Motion, between } from "./motion.js";
import { ancestorsOf, parentOf } from "./outline.js";

const MOST_NODES_ANIMATED = 250;

/** One node, with the edge that leads to it. */
class Figure {
  constructor(path, place) {
    const answer = path.endsWith("y") ? "yes" : "no";
    this.place = place;
    this.card = svg("g");
    this.ring = svg("rect", { class: "ring", x: -3, y: -3, rx: 10 });
    this.fold = svg(
      "g",
      { class: "fold", "data-fold": path },
      svg("rect", { height: 16, rx: 8 }),
      svg("text", { y: 12 }),
    );
    this.element = svg(
      "g",
      { class: "node", role: "treeitem", "data-path": path, "aria-level": path.length + 1 },
      this.ring,
      this.card,
      this.fold,
    );
    this.line = svg("path");
    this.answer = svg("text", {}, path && answer);
    this.edge = svg("g", { class: "edge", "data-edge": path }, this.line, this.answer);
  }

  show(node, colour, nHidden) {
    const { width, height } = node;
    if (node.svg !== this.node?.svg) this.card.innerHTML = node.svg; // escaped where it was made, in cards.py
    this.node = node;
    set(this.element, {
      "data-kind": node.isLeaf ? "leaf" : "test",
      "aria-expanded": node.isLeaf ? null : !nHidden,
      "aria-label": [this.answer.textContent, node.title, node.summary].filter(Boolean).join(". "),
    });
    set(this.ring, { width: width + 6, height: height + 6 });
    set(this.line, { stroke: colour, "stroke-width": node.edgeWidth });

    const [button, caption] = this.fold.children;
    caption.textContent = nHidden ? `+${nHidden} more` : "−";
    const buttonWidth = nHidden ? 14 + 6.5 * caption.textContent.length : 24;
    set(button, { x: -buttonWidth / 2, width: buttonWidth });
    set(this.fold, { transform: `translate(${width / 2} ${height - 2})` });
  }

  paint(parent, gaps) {
    const { x, y, opacity } = this.place;
    set(this.element, { transform: `translate(${x - this.node.width / 2} ${y})`, opacity });
    if (!parent) return;
    const { d, word } = courseOf(this, parent, this.answer.textContent === "yes", gaps);
    set(this.line, { d });
    set(this.answer, word);
    set(this.edge, { opacity });
  }
}

export class Drawing {
  #motion = new Motion();
  #edges = svg("g", { "aria-hidden": true });
  #nodes = svg("g", { role: "tree", "aria-label": "Decision tree" });
  figures = new Map();
  world = svg("g", { class: "world" }, this.#edges, this.#nodes);

  draw(outline, places, classes, milliseconds) {
    for (const [path, figure] of this.figures) {
      if (places.has(path)) continue;
      figure.element.remove();
      figure.edge.remove();
      this.figures.delete(path);
    }
    const moves = [];
    for (const [path, place] of places) {
      const figure = this.figures.get(path) ?? this.#add(path, place, moves.at(-1)?.figure);
      const node = outline.nodes.get(path);
      figure.show(node, classes[node.label].colour, places.has(path + "y") ? 0 : outline.countBelow(path));
      moves.push({
        figure,
        parent: path && this.figures.get(parentOf(path)),
        from: figure.place,
        to: { ...place, opacity: 1 },
      });
    }
    this.#motion.run(places.size > MOST_NODES_ANIMATED ? 0 : milliseconds, (progress) => {
      for (const { figure, parent, from, to } of moves) {
        figure.place = between(from, to, progress);
        figure.paint(parent, outline.gaps);
      }
    });
  }

  // Kept in pre-order, which is the order in which a screen reader reads them.
  #add(path, place, previous) {
    const figure = new Figure(path, {
      ...(path ? this.figures.get(parentOf(path)).place : place),
      opacity: 0,
    });
    this.#nodes.insertBefore(figure.element, previous?.element.nextSibling ?? null);
    this.#edges.append(figure.edge);
    this.figures.set(path, figure);
    return figure;
  }

  /** Picks out the ways to the nodes in `ends`, and rings the selected node and the one that a step acted on. */
  mark({ ends, selected, acting, tabStop }) {
    const way = new Set(ends.flatMap((end) => [...ancestorsOf(end), end]));
    for (const [path, { element, edge }] of this.figures) {
      const state = way.size ? (way.has(path) ? "on" : "off") : null;
      set(edge, { "data-way": state });
      set(element, {
        "data-way": state,
        "data-acting": path === acting || null,
        "aria-selected": path === selected,
        tabindex: path === tabStop ? 0 : -1,
      });
    }
  }
}
