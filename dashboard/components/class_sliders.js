// The class tree with a slider at each branch. class_sliders.py puts the files that this builds on before it.

const HINT = "Pull a slider towards ▲ or ▼, or edit a probability. Rings mark the start.";

class ClassSliders {
  constructor(parent) {
    const button = (name, onclick) => html("button", { type: "button", onclick }, name);
    this.message = html("p", { role: "status" });
    this.foldAll = button("", () => {
      this.refold(this.isAllUnfolded ? this.opening : this.scene.branches.keys());
      this.scrollToRoot();
    });
    this.back = button("Back to the start", () => this.jump(this.scene.start));
    const reset = button("Reset to equal", () => this.jump(this.scene.start.map((_, __, all) => 1 / all.length)));
    this.edges = svg("svg", { "aria-hidden": true });
    this.stage = html("div", { class: "stage" });
    const bar = html("div", { class: "bar" }, this.message, this.foldAll, this.back, reset);
    this.window = html("div", { class: "window" }, this.stage);
    this.root = html("div", { class: "class-sliders", "data-role": "class-sliders" }, bar, this.window);
    parent.append(this.root);
    this.resizing = new ResizeObserver(() => this.place());
    this.resizing.observe(this.window);
  }

  /** The page reruns after each move, perhaps during the next. So only a new shape or start is taken in. */
  show(scene) {
    if (scene.shape === this.scene?.shape && scene.origin === this.scene.origin) return;
    this.scene = scene;
    this.opening = openingBranches(scene.branches, scene.start);
    this.unfolded = new Set(scene.view?.unfolded ?? this.opening);
    this.settled = this.probabilities = scene.probabilities;
    this.logOdds = scene.view?.logOdds.map(Number) ?? toLogOdds(scene.branches, scene.probabilities);
    this.back.hidden = scene.start.every((value) => value === scene.start[0]);
    this.build();
    this.scrollToRoot();
  }

  scrollToRoot() {
    this.window.scrollTop = this.places.find(({ parent }) => !parent).y - this.window.clientHeight / 2;
  }

  get isAllUnfolded() {
    return this.unfolded.size === this.scene.branches.length;
  }

  build() {
    const { branches, start } = this.scene;
    const startingLogOdds = toLogOdds(branches, start);
    const canFold = branches.length >= OPENING_ROWS;
    const moves = {
      move: (number, z) => this.setLogOdds(this.logOdds.with(number, z)),
      // From the last settled values, or a drag to 100% and back would forget the other classes' ratios.
      give: (side, mass) => this.setProbabilities(withMass(this.settled, side, mass)),
      settle: () => this.settle(),
      complain: (problem) => this.say(problem),
    };
    this.places = arranged(branches, this.unfolded);
    for (const place of this.places) {
      const { side, isCard, parent } = place;
      const toggle = canFold && parent && side.branch !== null ? () => this.toggle(side.branch) : null;
      place.control = isCard
        ? branchCard(branches[side.branch], side.branch, startingLogOdds[side.branch], { ...moves, fold: toggle })
        : classRow(side, massOf(start, side), { ...moves, unfold: toggle });
      place.edge = svg("path", { style: side.colour ? `stroke: ${side.colour}` : "" });
    }
    this.edges.replaceChildren(...this.places.map(({ edge }) => edge));
    // Tab goes through the sliders from the root down, and then through the probabilities.
    const cards = this.places.filter(({ isCard }) => isCard).sort((a, b) => a.side.branch - b.side.branch);
    const rows = this.places.filter(({ isCard }) => !isCard);
    this.stage.replaceChildren(this.edges, ...[...cards, ...rows].map(({ control }) => control.element));
    const longest = Math.max(...rows.map(({ side }) => side.name.length));
    this.stage.style.setProperty("--name-width", `min(${longest + 1}ch, 45%)`);
    this.foldAll.hidden = !canFold;
    this.foldAll.textContent = this.isAllUnfolded ? "Fold" : "Unfold all";
    this.place();
    this.update();
  }

  place() {
    const row = this.places.find(({ isCard }) => !isCard).control.element;
    this.stage.style.height = `${measure(this.places, row.offsetLeft - 6, this.stage.clientWidth)}px`;
    for (const { control, edge, x, y, width, isCard, outline } of this.places) {
      Object.assign(control.element.style, { top: `${y}px` }, isCard && { left: `${x}px`, width: `${width}px` });
      set(edge, { d: outline ?? null });
    }
  }

  update() {
    for (const { side, control, edge } of this.places) {
      const mass = massOf(this.probabilities, side);
      control.update(this, mass);
      set(edge, { "stroke-width": (1 + 12 * mass).toFixed(2), "stroke-dasharray": mass ? null : "3 3" });
    }
    this.say(null);
  }

  say(problem) {
    write(this.message, problem ?? HINT);
    this.message.classList.toggle("problem", problem !== null);
  }

  setLogOdds(logOdds) {
    Object.assign(this, { logOdds, probabilities: toProbabilities(this.scene.branches, logOdds) }).update();
  }

  setProbabilities(probabilities) {
    Object.assign(this, { probabilities, logOdds: toLogOdds(this.scene.branches, probabilities) }).update();
  }

  jump(probabilities) {
    this.setProbabilities(probabilities);
    this.settle();
  }

  toggle(number) {
    const hadIt = this.unfolded.delete(number);
    this.refold(hadIt ? this.unfolded : [...this.unfolded, number]);
    this.places.find(({ side }) => side.branch === number).control.element.querySelector("button").focus();
  }

  refold(numbers) {
    this.unfolded = new Set(numbers);
    this.build();
    this.settle();
  }

  settle() {
    const { shape, origin } = this.scene;
    this.settled = this.probabilities;
    // JSON has no infinity.
    const view = { logOdds: this.logOdds.map(String), unfolded: [...this.unfolded] };
    this.onSettle({ shape, origin, probabilities: this.probabilities, view, time: Date.now() });
  }
}

const mounted = new WeakMap();

export default function ({ parentElement, data, setStateValue }) {
  if (!mounted.has(parentElement)) mounted.set(parentElement, new ClassSliders(parentElement));
  const sliders = mounted.get(parentElement);
  sliders.onSettle = (move) => setStateValue("move", move);
  sliders.show(data);

  return () => {
    sliders.resizing.disconnect();
    sliders.root.remove();
    mounted.delete(parentElement);
  };
}
