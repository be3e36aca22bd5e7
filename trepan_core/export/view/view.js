// The tree view. Give it an element, then a scene from scene.py as often as that changes.

import { Camera } from "./camera.js";
import { html, set, svg } from "./dom.js";
import { Drawing } from "./drawing.js";
import { pressInView } from "./keys.js";
import { Tooltip, legendItems } from "./legend.js";
import { Outline, ancestorsOf } from "./outline.js";
import { Player, nodesAt } from "./player.js";
import { toolsFor } from "./tools.js";

const GLIDE = 350;
const PAGE_HEADER = 80;
const MOST_SCALE = 1.4;
const [PHONE_WIDTH, LEAST_SCALE_ON_A_PHONE] = [640, 0.7];

export class TreeView {
  #drawing = new Drawing();
  #tooltip = new Tooltip();
  #legend = html("ul", { class: "legend", "aria-label": "Answers" });
  #note = html("p", { class: "note" });
  #pointedClass = null;
  #tabStop = "";
  selected = null;

  constructor(host, { onSelect = () => {}, onStep = () => {} } = {}) {
    Object.assign(this, { onSelect, onStep });
    const canvas = svg("svg", {}, this.#drawing.world);
    this.stage = html(
      "div",
      { class: "stage", tabindex: -1, onclick: (event) => this.#click(event) },
      canvas,
    );
    set(this.stage, {
      onpointerover: (event) => this.#hover(event),
      onpointerleave: () => this.#tooltip.hide(),
    });
    this.camera = new Camera(this.stage, this.#drawing.world);
    this.element = html("div", {
      class: "tree-view",
      "data-role": "tree-view",
      onkeydown: (event) => pressInView(event, this),
    });
    this.element.append(
      html("div", { class: "bar" }, this.#legend, toolsFor(this)),
      this.#note,
      this.stage,
      this.#tooltip.element,
    );
    host.append(this.element);

    this.resizes = new ResizeObserver(() => requestAnimationFrame(() => this.#resized()));
    this.resizes.observe(this.stage);
  }

  /** A scene that brings nothing new leaves the reader's folds, zoom and selection alone. */
  show(scene) {
    const before = this.scene;
    this.scene = scene;
    this.stage.style.font = scene.font;
    if (scene.run !== undefined) this.#loadPlayer();

    const isNewChoice = scene.selected !== before?.selected && scene.selected !== this.selected;
    if (scene.run !== before?.run) this.selected = null;
    if (isNewChoice) this.selected = scene.selected ?? null;
    if (this.#content !== this.drawn) this.#showStep(before && scene.animate !== false ? GLIDE : 0);
    else if (isNewChoice && this.selected !== null) this.#unfoldTo(this.selected);
    else this.#mark();
    this.#announce();
  }

  /** Changes exactly when there is something else to draw. */
  get #content() {
    const { run, frames, highlight, height, maxHeight } = this.scene;
    return JSON.stringify([this.player ? [run, this.player.position] : frames, highlight, height, maxHeight]);
  }

  #loadPlayer() {
    this.player ??= new Player((milliseconds) => {
      this.#showStep(milliseconds);
      this.#announce();
    });
    if (!this.player.element.isConnected) this.element.append(this.player.element);
    this.player.load(this.scene);
  }

  #announce() {
    if (!this.player) return;
    const { position, last, playing } = this.player;
    set(this.element, {
      "data-run": this.scene.run,
      "data-step": position,
      "data-steps": last + 1,
      "data-playing": playing,
    });
    this.onStep(position);
  }

  #showStep(milliseconds) {
    this.drawn = this.#content;
    this.isNarrow = this.#hasPhoneWidth;
    const { frames, places, gaps, note } = (this.isNarrow && this.scene.narrow) || this.scene;
    const position = this.player?.position ?? 0;
    const { action, path } = frames[position];
    this.acting = action === "split" || action === "close" ? path : null;
    this.outline = new Outline(
      nodesAt(frames, position),
      position === frames.length - 1 || gaps.ladder ? places : null,
      gaps,
    );
    const answered = new Set([...this.outline.nodes.values()].map((node) => node.label));
    this.#pointedClass = null;
    this.#legend.replaceChildren(...legendItems(this.scene, answered, (label) => this.#pointAt(label)));
    this.#note.textContent = note;
    set(this.element, { "data-nodes": this.outline.nodes.size });
    this.#open(milliseconds);
  }

  /** The opening view: as much of the tree as is legible, around whatever matters now. */
  #open(milliseconds) {
    this.isRefolded = this.camera.isMovedByHand = false;
    this.#stretch();
    const focus = [this.acting, this.scene.highlight, this.selected, ""].find((path) =>
      this.outline.nodes.has(path),
    );
    this.room = this.camera.room();
    // Cards are set in 12 px type, so the tree is folded rather than shrunk, down to its top and one path.
    this.unfolded = this.outline.openToFit(this.room, [...ancestorsOf(focus), focus]);
    this.#draw(milliseconds);
    const [box, least] = [this.outline.bounds(this.places), this.isNarrow ? LEAST_SCALE_ON_A_PHONE : 1];
    this.camera.frame(box, this.#family(focus), [least, MOST_SCALE], milliseconds);
  }

  get #hasPhoneWidth() {
    return innerWidth < PHONE_WIDTH;
  }

  /** Between its two allowed heights, the view takes what the tree needs, within the window unless it `scrolls`. */
  #stretch() {
    const { height = 560, maxHeight = 0, fillBut, scrolls } = this.scene;
    if (fillBut) {
      this.element.style.height = `max(${height}px, 100vh - ${fillBut}px)`;
      return;
    }
    let extra = 0;
    if (maxHeight > height) {
      const { bottom } = this.outline.bounds(this.outline.arrange(new Set(this.outline.tests)));
      const needed = bottom + this.element.offsetHeight - this.camera.room().height;
      const most = scrolls ? maxHeight : Math.min(maxHeight, innerHeight - PAGE_HEADER);
      extra = Math.max(0, Math.min(Math.ceil(needed), most) - height);
    }
    this.element.style.height = `${height + extra}px`;
  }

  #resized() {
    const { width, height } = this.camera.room();
    if (!this.outline || this.isRefolded || this.camera.isMovedByHand) return;
    if (this.isNarrow !== this.#hasPhoneWidth) this.#showStep(0);
    else if (width !== this.room.width || height !== this.room.height) this.#open(0);
  }

  #draw(milliseconds) {
    this.#tooltip.hide();
    this.places = this.outline.arrange(this.unfolded);
    this.#drawing.draw(this.outline, this.places, this.scene.classes, milliseconds);
    this.#mark();
  }

  #mark() {
    const { nodes } = this.outline;
    const answering = [...nodes.keys()].filter(
      (path) => nodes.get(path).isLeaf && nodes.get(path).label === this.#pointedClass,
    );
    const picked = [this.scene.highlight, this.selected].filter((path) => path && nodes.has(path));
    const tabStop = this.places.has(this.#tabStop) ? this.#tabStop : "";
    this.#drawing.mark({
      ends: answering.length ? answering : picked,
      selected: this.selected,
      acting: this.acting,
      tabStop,
    });
  }

  /** The box around a node and those of its children that show. */
  #family(path) {
    return this.outline.bounds(
      this.places,
      [path, path + "y", path + "n"].filter((member) => this.places.has(member)),
    );
  }

  #pointAt(label) {
    this.#pointedClass = label;
    this.#mark();
  }

  #click({ target }) {
    if (this.camera.wasDragged) return;
    const path = target.closest("[data-path]")?.dataset.path ?? null;
    if (target.closest("[data-fold]")) this.toggleFold(path);
    else this.select(path);
  }

  #hover({ target }) {
    const path = target.closest("[data-fold]") ? undefined : target.closest("[data-path]")?.dataset.path;
    if (path === undefined) return this.#tooltip.hide();
    const isFinal = !this.player || this.player.position === this.player.last;
    const { node, card } = this.#drawing.figures.get(path);
    this.#tooltip.show(node, this.scene.classes, isFinal && this.scene.notes?.[path], card);
  }

  #unfoldTo(path) {
    if (!this.outline.nodes.has(path)) return this.#mark();
    for (const ancestor of ancestorsOf(path)) this.unfolded.add(ancestor);
    this.#draw(GLIDE);
    this.camera.reveal(this.outline.bounds(this.places, [path]), GLIDE);
  }

  select(path) {
    if (path === this.selected) return;
    this.selected = path;
    if (path === null || this.places.has(path)) this.#mark();
    else this.#unfoldTo(path);
    this.onSelect(path);
  }

  focus(path) {
    if (!this.outline.nodes.has(path)) return;
    this.#tabStop = path;
    this.#unfoldTo(path);
    this.#drawing.figures.get(path).element.focus({ preventScroll: true });
  }

  toggleFold(path) {
    this.isRefolded = true;
    if (!this.unfolded.delete(path)) this.unfolded.add(path);
    this.#draw(GLIDE);
    const { scale } = this.camera;
    this.camera.frame(this.outline.bounds(this.places), this.#family(path), [scale, scale], GLIDE);
  }

  unfoldAll() {
    this.isRefolded = true;
    this.unfolded = new Set(this.outline.tests);
    this.#draw(GLIDE);
    this.fit();
  }

  fit() {
    const box = this.outline.bounds(this.places);
    this.camera.frame(box, box, [0, MOST_SCALE], GLIDE);
  }

  reset() {
    this.#open(GLIDE);
  }

  zoom(steps) {
    this.camera.zoom(1.4 ** steps, GLIDE / 2);
  }

  close() {
    this.player?.stop();
    this.resizes.disconnect();
    this.element.remove();
  }
}
