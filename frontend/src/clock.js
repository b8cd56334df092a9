// Elapsed seconds, counted in the browser so that they advance while a server sends nothing.
import { createElement } from "./dom.js";

const CLOCK_INTERVAL_MS = 250;

export class Clock {
  // Without aria-live="off", a screen reader would announce every second.
  element = createElement("span.clock", { role: "timer", "aria-live": "off" });
  #timer = null;

  /** Start from zero, or stop. A clock that is already running continues. */
  setRunning(isRunning) {
    if (isRunning === (this.#timer !== null)) return;
    clearInterval(this.#timer);
    this.#timer = null;
    if (!isRunning) return;
    const startTime = performance.now();
    const renderTime = () => {
      const text = `${Math.floor((performance.now() - startTime) / 1000)} s`;
      if (text !== this.element.textContent) this.element.textContent = text;
    };
    renderTime();
    this.#timer = setInterval(renderTime, CLOCK_INTERVAL_MS);
  }
}
