// Plays the steps of growth. The engine is too quick to watch, so the pace is set here.

import { clamp, html, icon, iconButton, set } from "./dom.js";

const [PLAY, PAUSE] = ["M5 3v10l8-5z", "M5.5 3v10M10.5 3v10"];
const FIRST_WAIT = 250;
const WHOLE_RUN = 14000;

// Where each run was left, so that coming back to a page does not start it again.
const bookmarks = new Map();

export class Player {
  #timer = 0;
  #frames = [];
  position = 0;

  /** `onMove` gets how many milliseconds the change may take. */
  constructor(onMove) {
    this.onMove = onMove;
    this.button = iconButton("Play", PLAY, () => this.toggle());
    this.slider = html("input", {
      type: "range",
      min: 0,
      "aria-label": "Step",
      oninput: () => this.seek(+this.slider.value),
    });
    this.counter = html("span", { class: "faint", "data-role": "counter" });
    this.sentence = html("p", { "data-role": "sentence" });
    const back = iconButton("Previous step", "M10 3L5 8l5 5", () => this.step(-1));
    const forward = iconButton("Next step", "M6 3l5 5-5 5", () => this.step(1));
    const end = iconButton("Last step", "M4 3l5 5-5 5M12 3v10", () => this.seek(this.last));
    const controls = html(
      "div",
      { class: "controls" },
      back,
      this.button,
      forward,
      end,
      this.slider,
      this.counter,
    );
    this.element = html("div", { class: "player" }, this.sentence, controls);
  }

  get last() {
    return this.#frames.length - 1;
  }

  /** Takes a run's frames so far. More may follow while `running`. */
  load({ run, frames, running, animate }) {
    if (run !== this.run) {
      this.stop();
      Object.assign(this, { run }, bookmarks.get(run) ?? { position: 0, playing: true });
      this.skipping = !animate;
      this.movedAt = performance.now();
    } else if (animate !== this.animate) {
      this.skipping = !animate;
      this.playing ||= !animate;
    }
    Object.assign(this, { running, animate });
    this.#frames = frames;
    this.position = this.playing && this.skipping ? this.last : Math.min(this.position, this.last);
    this.#carryOn();
  }

  toggle() {
    this.stop();
    this.playing = !this.playing;
    this.skipping = false;
    this.#moveTo(this.playing && this.position === this.last && !this.running ? 0 : this.position);
  }

  step(by) {
    this.seek(this.position + by);
  }

  seek(position) {
    this.stop();
    // Going to the end of a run that is still growing means following it.
    this.playing = this.skipping = position >= this.last;
    this.#moveTo(clamp(position, 0, this.last));
  }

  stop() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  get #pace() {
    return clamp(WHOLE_RUN / this.#frames.length, 40, 1200);
  }

  #moveTo(position) {
    this.position = position;
    this.movedAt = performance.now();
    this.#carryOn();
    this.onMove(this.animate ? Math.min(450, this.playing ? this.#pace : Infinity) : 0);
  }

  #carryOn() {
    if (this.position === this.last && !this.running) this.playing = false;
    if (this.playing && this.position < this.last && !this.#timer) {
      const wait =
        this.position === 0
          ? FIRST_WAIT - (performance.now() - this.movedAt)
          : this.#pace / (this.#frames[this.position].action === "close" ? 2 : 1);
      this.#timer = setTimeout(() => {
        this.#timer = 0;
        this.#moveTo(Math.min(this.position + 1, this.last));
      }, wait);
    }
    bookmarks.set(this.run, { position: this.position, playing: this.playing });
    this.#paint();
  }

  #paint() {
    const name = this.playing ? "Pause" : "Play";
    if (name !== this.button.title)
      set(this.button, { title: name, "aria-label": name }).replaceChildren(
        icon(this.playing ? PAUSE : PLAY),
      );
    Object.assign(this.slider, { max: this.last, value: this.position });
    this.counter.textContent = `Step ${this.position + 1} of ${this.last + 1}${this.running ? " so far" : ""}`;
    set(this.sentence, { "aria-live": this.playing ? "off" : "polite" }).textContent =
      this.#frames[this.position].sentence;
  }
}

/** The tree after a step: each frame holds only what its step changed. */
export function nodesAt(frames, position) {
  const nodes = new Map();
  for (const frame of frames.slice(0, position + 1)) {
    for (const path of frame.gone) nodes.delete(path);
    for (const path in frame.nodes) nodes.set(path, frame.nodes[path]);
  }
  return nodes;
}
