// Pan and zoom.

import { clamp, set } from "./dom.js";
import { Motion, between } from "./motion.js";

const MARGIN = 8;
const DRAG_THRESHOLD = 4;

export class Camera {
  #motion = new Motion();
  #now = { x: 0, y: 0, scale: 1 };
  #goal = this.#now;

  constructor(stage, world) {
    Object.assign(this, { stage, world });
    stage.onpointerdown = (press) => this.#drag(press);
    stage.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  get scale() {
    return this.#goal.scale;
  }

  /** The space on the stage. */
  room() {
    const { clientWidth, clientHeight } = this.stage;
    return { width: clientWidth - 2 * MARGIN, height: clientHeight - 2 * MARGIN };
  }

  /** Shows all of `box` if a scale in the range allows it, and otherwise the part around `focus`. */
  frame(box, focus, [minScale, maxScale], milliseconds) {
    const { width, height } = this.room();
    const fitting = Math.min(width / (box.right - box.left), height / (box.bottom - box.top));
    const scale = clamp(fitting, minScale, maxScale);
    const offset = (room, start, end, wanted, slackBefore) => {
      const slack = room - (end - start) * scale;
      if (slack >= 0) return MARGIN + slack * slackBefore - start * scale;
      return MARGIN + clamp(room / 2 - wanted * scale, room - end * scale, -start * scale);
    };
    const x = offset(width, box.left, box.right, (focus.left + focus.right) / 2, 0.5);
    const y = offset(height, box.top, box.bottom, (focus.top + focus.bottom) / 2, 0.25);
    this.#moveTo({ x, y, scale }, milliseconds);
  }

  /** Pans no further than it takes to bring `box` into sight. */
  reveal(box, milliseconds) {
    const { width, height } = this.room();
    const { x, y, scale } = this.#goal;
    const within = (now, room, start, end) =>
      Math.max(Math.min(now, MARGIN + room - end * scale), MARGIN - start * scale);
    this.#moveTo(
      { x: within(x, width, box.left, box.right), y: within(y, height, box.top, box.bottom), scale },
      milliseconds,
    );
  }

  zoom(factor, milliseconds, around = { x: this.stage.clientWidth / 2, y: this.stage.clientHeight / 2 }) {
    const { x, y, scale } = this.#goal;
    const ratio = clamp(scale * factor, Math.min(scale, 0.05), 5) / scale;
    const goal = {
      x: around.x - (around.x - x) * ratio,
      y: around.y - (around.y - y) * ratio,
      scale: scale * ratio,
    };
    this.isMovedByHand = true;
    this.#moveTo(goal, milliseconds);
  }

  #moveTo(goal, milliseconds = 0) {
    const start = this.#now;
    this.#goal = goal;
    this.#motion.run(milliseconds, (progress) => {
      const { x, y, scale } = (this.#now = between(start, goal, progress));
      set(this.world, { transform: `translate(${x} ${y}) scale(${scale})` });
    });
  }

  #drag(press) {
    if (press.button !== 0) return;
    const start = this.#now;
    this.wasDragged = false;
    this.stage.onpointerup = this.stage.onpointercancel = () => (this.stage.onpointermove = null);
    this.stage.onpointermove = (move) => {
      if (!move.buttons) return;
      const [dx, dy] = [move.clientX - press.clientX, move.clientY - press.clientY];
      if (!this.wasDragged && Math.hypot(dx, dy) < DRAG_THRESHOLD) return;
      this.wasDragged = this.isMovedByHand = true;
      this.stage.setPointerCapture(move.pointerId);
      this.#moveTo({ ...start, x: start.x + dx, y: start.y + dy });
    };
  }

  // A plain turn of the wheel is left to scroll the page. A pinch arrives as a turn with Ctrl.
  #wheel(event) {
    if (event.ctrlKey || event.metaKey) {
      const { left, top } = this.stage.getBoundingClientRect();
      this.zoom(Math.exp(-clamp(event.deltaY, -25, 25) / 100), 0, {
        x: event.clientX - left,
        y: event.clientY - top,
      });
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.#moveTo({ ...this.#goal, x: this.#goal.x - event.deltaX });
    } else return;
    event.preventDefault();
  }
}
