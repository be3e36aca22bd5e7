// A branch's card and a class's row. Each is an element with a function that brings it up to date.

// A slider's ends are ±∞, and its middle half covers ±2, where most of the change is.
const toTravel = (z) => (2 / Math.PI) * Math.atan(z / 2);
const fromTravel = (travel) =>
  Math.abs(travel) === 1 ? travel * Infinity : rounded(2 * Math.tan((Math.PI / 2) * travel));
const rounded = (z) => Math.round(z * 100) / 100;

const STEPS = { ArrowLeft: 0.1, ArrowUp: 0.1, ArrowRight: -0.1, ArrowDown: -0.1, PageUp: 1, PageDown: -1 };
const JUMPS = { Home: Infinity, End: -Infinity, 0: 0 };
const NEAR_INFINITY = 10;

function afterKey({ key, shiftKey }, z) {
  if (!(key in STEPS)) return JUMPS[key];
  const step = STEPS[key] * (shiftKey ? 10 : 1);
  return z * step === -Infinity ? Math.sign(z) * NEAR_INFINITY : rounded(z + step);
}

function logOddsText(z) {
  const size = Number.isFinite(z) ? Math.abs(z).toFixed(2) : "∞";
  return size === "0.00" ? size : (z > 0 ? "+" : "−") + size;
}

/** Never passes off "nearly" as "all" or "none". */
function percentText(share, rest, digits) {
  const least = 10 ** -digits;
  if (share > 0 && share * 100 < least / 2) return `<${least.toFixed(digits)}`;
  return rest > 0 && rest * 100 < least / 2 ? `>${(100 - least).toFixed(digits)}` : (share * 100).toFixed(digits);
}

const ghostAt = (fraction) => html("i", { class: "ghost", style: `--at: ${fraction}` });

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function branchCard(branch, number, startingZ, { move, settle, fold }) {
  const [upper, lower] = branch.sides.map(({ name }) => name);
  const [left, value, right] = [html("span"), html("output", { "aria-hidden": true }), html("span")];
  let z;
  // It runs from right to left, so that pulling it towards a side's share makes that side likelier.
  const slider = html("input", {
    ...{ type: "range", min: -1, max: 1, step: "any", dir: "rtl", "aria-label": `${upper} vs ${lower}` },
    oninput: () => move(number, fromTravel(slider.valueAsNumber)),
    onkeydown: (event) => {
      const next = afterKey(event, z);
      if (next === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      move(number, next);
    },
    onchange: settle,
    onkeyup: (event) => afterKey(event, z) !== undefined && settle(),
  });
  const element = html(
    "div",
    { class: "card", "data-branch": number },
    html("p", { title: `▲ ${branch.sides[0].title}\n▼ ${branch.sides[1].title}` }, left, value, right),
    html("div", { class: "track" }, ghostAt((1 - toTravel(startingZ)) / 2), slider),
    ...(fold ? [set(iconButton(`Fold ${upper} and ${lower}`, "M4 8h8", fold), { class: "fold" })] : []),
  );

  function update({ logOdds }, mass) {
    element.toggleAttribute("data-empty", mass === 0);
    if (z === logOdds[number]) return;
    z = logOdds[number];
    const shares = sharesOf(branch, z);
    const [up, down] = [percentText(...shares, 0), percentText(...shares.reverse(), 0)];
    write(left, `▲ ${up}%`);
    write(right, `${down}% ▼`);
    write(value, `z = ${logOddsText(z)}`);
    slider.value = toTravel(z);
    set(slider, { "aria-valuetext": `log-odds ${logOddsText(z)}: ${up}% to ${upper}, ${down}% to ${lower}` });
  }
  return { element, update };
}

function classRow(side, startingMass, { give, settle, unfold, complain }) {
  let shown = "";
  const bar = html("input", {
    ...{ type: "range", min: 0, max: 1, step: "any", tabindex: -1, "aria-hidden": true },
    oninput: () => give(side, Math.round(bar.valueAsNumber * 1000) / 1000),
    onchange: settle,
  });
  const field = html("input", {
    ...{ type: "text", inputmode: "decimal", "aria-label": `Probability of ${side.name}, in percent` },
    onfocus: () => field.select(),
    onchange: () => {
      const typed = field.value.trim();
      const percent = Number(typed.replace(",", ".").replace(/%$/, "") || NaN);
      field.value = shown;
      const isPercent = percent >= 0 && percent <= 100;
      if (!isPercent) return complain(`“${typed}” is not a percentage. Give a number from 0 to 100.`);
      give(side, percent / 100);
      settle();
    },
  });
  const name = unfold
    ? html("button", { type: "button", class: "name", title: `Unfold ${side.title}`, onclick: unfold }, side.name)
    : html("span", { class: "name", title: side.title }, side.name);
  const element = html(
    "div",
    { class: "row", "data-class": side.class ?? null, style: side.colour ? `--colour: ${side.colour}` : "" },
    name,
    html("div", { class: "track" }, bar, ghostAt(startingMass)),
    html("label", {}, field, "%"),
  );

  function update({ probabilities }, mass) {
    const rest = sum(probabilities.slice(0, side.start)) + sum(probabilities.slice(side.stop));
    field.value = shown = percentText(mass, rest, 2);
    bar.value = mass;
    bar.style.setProperty("--at", mass);
    element.dataset.probability = mass;
  }
  return { element, update };
}
