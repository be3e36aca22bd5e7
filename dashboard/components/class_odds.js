// The class tree's arithmetic, done here so that the picture follows a drag without asking the server.
// Probabilities run from the leftmost leaf to the rightmost. Branches come in pre-order, as BinClassTree's do.

const sum = (values) => values.reduce((total, value) => total + value, 0);

const massOf = (probabilities, { start, stop }) => sum(probabilities.slice(start, stop));

/** The left and the right share of what comes to a branch. */
const sharesOf = (branch, z) => [1 / (1 + Math.exp(branch.offset - z)), 1 / (1 + Math.exp(z - branch.offset))];

function toProbabilities(branches, logOdds) {
  const reach = [1];
  const probabilities = [1];
  branches.forEach((branch, number) =>
    sharesOf(branch, logOdds[number]).forEach((share, turn) => {
      const side = branch.sides[turn];
      if (side.branch === null) probabilities[side.start] = reach[number] * share;
      else reach[side.branch] = reach[number] * share;
    }),
  );
  return probabilities;
}

function toLogOdds(branches, probabilities) {
  return branches.map(({ sides, offset }) => {
    const [left, right] = sides.map((side) => massOf(probabilities, side));
    return left + right > 0 ? Math.log(left) - Math.log(right) + offset : 0;
  });
}

/** Gives one side this much, and the other classes the rest. Each part keeps its ratios, if it has any. */
function withMass(probabilities, { start, stop }, mass) {
  const isInside = (leaf) => start <= leaf && leaf < stop;
  const [inside, outside] = [true, false].map((wanted) => probabilities.filter((_, leaf) => isInside(leaf) === wanted));
  const scaler = (part, to, from = sum(part)) => (value) => (from > 0 ? (value / from) * to : to / part.length);
  const [scaleInside, scaleOutside] = [scaler(inside, mass), scaler(outside, 1 - mass)];
  return probabilities.map((value, leaf) => (isInside(leaf) ? scaleInside(value) : scaleOutside(value)));
}
