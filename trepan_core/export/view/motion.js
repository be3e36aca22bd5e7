// One movement at a time: starting another drops the one before.

export const between = (from, to, progress) =>
  Object.fromEntries(Object.keys(to).map((key) => [key, from[key] + (to[key] - from[key]) * progress]));

export class Motion {
  #request = 0;

  /** Calls `paint` with a progress that eases from 0 to 1. */
  run(milliseconds, paint) {
    cancelAnimationFrame(this.#request);
    if (!milliseconds || matchMedia("(prefers-reduced-motion: reduce)").matches) return paint(1);
    const start = performance.now();
    const tick = () => {
      const time = Math.min(1, (performance.now() - start) / milliseconds);
      paint(1 - (1 - time) ** 3);
      if (time < 1) this.#request = requestAnimationFrame(tick);
    };
    tick();
  }
}
