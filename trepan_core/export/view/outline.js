// Which nodes show, and where. A node's name is its path from the root, such as "yn".

const FOLD_BUTTON_HEIGHT = 20;

export const parentOf = (path) => path.slice(0, -1);
export const childrenOf = (path) => [path + "y", path + "n"];
export const ancestorsOf = (path) => Array.from(path, (_, depth) => path.slice(0, depth));

export class Outline {
  /** `places` is Graphviz's layout of the whole tree. A step on the way to that tree has none, but in a list. */
  constructor(nodes, places, gaps) {
    Object.assign(this, { nodes, places, gaps });
  }

  get tests() {
    return [...this.nodes.keys()].filter((path) => !this.nodes.get(path).isLeaf);
  }

  countBelow(path) {
    if (this.nodes.get(path).isLeaf) return 0;
    return childrenOf(path).reduce((count, child) => count + 1 + this.countBelow(child), 0);
  }

  /** The middle of the top edge of each node that shows, in pre-order, when the tests in `open` are unfolded. */
  arrange(open) {
    const below = (path) =>
      open.has(path) && !this.nodes.get(path).isLeaf ? [path, ...childrenOf(path).flatMap(below)] : [path];
    const shown = below("");
    // A ladder's rungs stay where they are, however few of them show.
    const isPlaced = this.gaps.ladder ? shown.every((path) => path in this.places) : shown.length === this.nodes.size;
    if (!this.places || !isPlaced) return this.#closedUp(shown);
    return new Map(shown.map((path) => [path, { x: this.places[path][0], y: this.places[path][1] }]));
  }

  /** There is no Graphviz in the browser, so a part of a tree is set by sliding siblings together until they meet. */
  #closedUp(shown) {
    const [spreads, sides, heights] = [new Map(), new Map(), []];
    for (const path of shown.toReversed()) {
      const { width, height } = this.nodes.get(path);
      heights[path.length] = Math.max(height, heights[path.length] ?? 0);
      // The left and right limits of a subtree at each of its levels, measured from its top node.
      const [yes = [], no = []] = childrenOf(path).map((child) => sides.get(child));
      const overlaps = yes.slice(0, no.length).map(([, right], level) => right - no[level][0]);
      const spread = (Math.max(0, ...overlaps) + this.gaps.column) / 2;
      const levels = Array.from(yes.length > no.length ? yes : no, (_, level) => [
        yes[level] ? yes[level][0] - spread : no[level][0] + spread,
        no[level] ? no[level][1] + spread : yes[level][1] - spread,
      ]);
      spreads.set(path, spread);
      sides.set(path, [[-width / 2, width / 2], ...levels]);
    }
    const places = new Map([["", { x: 0, y: 0 }]]);
    for (const path of shown.slice(1)) {
      const { x, y } = places.get(parentOf(path));
      places.set(path, {
        x: x + spreads.get(parentOf(path)) * (path.endsWith("y") ? -1 : 1),
        y: y + heights[path.length - 1] + this.gaps.level,
      });
    }
    return places;
  }

  /** The box around the given nodes. */
  bounds(places, paths = [...places.keys()]) {
    const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
    for (const path of paths) {
      const [{ x, y }, { width, height, isLeaf }] = [places.get(path), this.nodes.get(path)];
      box.left = Math.min(box.left, x - width / 2);
      box.right = Math.max(box.right, x + width / 2);
      box.top = Math.min(box.top, y);
      box.bottom = Math.max(box.bottom, y + height + (isLeaf ? 0 : FOLD_BUTTON_HEIGHT));
    }
    return box;
  }

  /** The tests to unfold: those in `needed`, then as many as `room` takes, the ones with most rows first. */
  openToFit(room, needed) {
    const extent = (open) => {
      const { left, top, right, bottom } = this.bounds(this.arrange(open));
      return { width: right - left, height: bottom - top };
    };
    const open = new Set(["", ...needed]);
    const least = extent(open);
    const fits = ({ width, height }) =>
      width <= Math.max(room.width, least.width) && height <= Math.max(room.height, least.height);

    const tests = this.tests;
    // Tried first, since Graphviz may fit a whole tree where sliding would not.
    if (fits(extent(new Set(tests)))) return new Set(tests);
    tests.sort((a, b) => this.nodes.get(b).reach - this.nodes.get(a).reach || a.length - b.length);
    for (const path of tests) {
      if (open.has(path) || !open.has(parentOf(path))) continue;
      if (!fits(extent(open.add(path)))) open.delete(path);
    }
    return open;
  }
}
