// The line from a node's parent to the node, and the place of its "yes" or "no". The same as in diagram.py.

/** Each of the two is a `{ place, node }`. */
export function courseOf(child, parent, isYes, gaps) {
  return gaps.ladder ? ladderCourse(child, parent, isYes, gaps.ladder) : treeCourse(child, parent, isYes, gaps.level);
}

function treeCourse({ place: { x, y }, node }, parent, isYes, levelGap) {
  const side = isYes ? -1 : 1;
  const fromX = parent.place.x + side * Math.min(parent.node.width / 5, Math.abs(x - parent.place.x) / 2);
  const fromY = parent.place.y + parent.node.height;
  const turnY = Math.max(fromY, y - levelGap);
  const depth = y - turnY;
  return {
    d: `M${fromX} ${fromY}V${turnY}C${fromX} ${y - depth / 3} ${x} ${turnY + depth / 3} ${x} ${y}`,
    word: { x: x + side * (node.edgeWidth / 2 + 5), y: y - 6, "text-anchor": isYes ? "end" : "start" },
  };
}

function ladderCourse({ place: { x, y }, node }, parent, isYes, { rail, rung }) {
  if (!isYes) {
    const railX = parent.place.x - parent.node.width / 2 + rail;
    return {
      d: `M${railX} ${parent.place.y + parent.node.height}V${y}`,
      word: { x: railX + node.edgeWidth / 2 + 5, y: y - 3, "text-anchor": "start" },
    };
  }
  const [start, end] = [parent.place.x + parent.node.width / 2, x - node.width / 2];
  return {
    d: `M${start} ${y + rung}H${Math.max(start, end)}`,
    word: { x: (start + end) / 2, y: y + rung - node.edgeWidth / 2 - 3, "text-anchor": "middle" },
  };
}
