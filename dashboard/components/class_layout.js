// Where things go. The root is at the left and each class has a row. There is one branch for each gap
// between two rows, so sliders never collide, however lopsided the tree.

const OPENING_ROWS = 10;
const CORNER = 9;
const STACKED_PITCH = 92;

/** The branches that show at first: the likeliest, as many as fit on a screen. */
function openingBranches(branches, probabilities) {
  const unfolded = new Set([0]);
  const waiting = [...branches[0].sides];
  while (unfolded.size < OPENING_ROWS - 1) {
    const groups = waiting.filter(({ branch }) => branch !== null && !unfolded.has(branch));
    if (!groups.length) break;
    const [{ branch }] = groups.sort((a, b) => massOf(probabilities, b) - massOf(probabilities, a));
    unfolded.add(branch);
    waiting.push(...branches[branch].sides);
  }
  return unfolded;
}

/** The rows and the cards, from the top down. `level` counts rows, so a card's is a whole number and a half. */
function arranged(branches, unfolded) {
  const places = [];
  const visit = (side, depth, parent) => {
    const place = { side, depth, parent, isCard: unfolded.has(side.branch) };
    if (place.isCard) visit(branches[side.branch].sides[0], depth + 1, place);
    place.level = places.length / 2;
    places.push(place);
    if (place.isCard) visit(branches[side.branch].sides[1], depth + 1, place);
  };
  visit({ start: 0, stop: branches.length + 1, branch: 0 }, 0, null);
  return places;
}

/**
 * Gives each place its `x`, `y` and `width`, and the `outline` of the edge to it. Returns the height of it all.
 * Cards have the `width` to the left of the rows. Where that is too little, they go between the rows.
 */
function measure(places, width, wholeWidth) {
  const isStacked = width < 240;
  const nRows = (places.length + 1) / 2;
  const pitch = isStacked ? STACKED_PITCH : clamp(420 / nRows, 54, 180);
  const deepest = Math.max(...places.filter((place) => place.isCard).map((place) => place.depth));
  const cardWidth = clamp(width / (deepest + 1.3), 190, 360);
  const indent = (width - (isStacked ? 0 : cardWidth) - 24) / Math.max(deepest, 1);
  for (const place of places) {
    place.x = place.isCard ? place.depth * indent : width;
    place.width = isStacked ? wholeWidth - place.x - 18 : cardWidth;
    place.y = 22 + place.level * pitch;
  }
  for (const place of places.filter(({ parent }) => parent)) {
    const x = place.parent.x + Math.min(indent / 2, 24);
    const beforeCorner = place.y + CORNER * Math.sign(place.parent.y - place.y);
    place.outline = `M${x} ${place.parent.y}V${beforeCorner}Q${x} ${place.y} ${x + CORNER} ${place.y}H${place.x}`;
  }
  return 44 + (nRows - 1) * pitch;
}
