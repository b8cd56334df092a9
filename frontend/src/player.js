// Replay controls. Position 0 is the start, each card is one step, and the last is the whole run.
import { createElement } from "./dom.js";
import { createButton } from "./widgets.js";

const STEP_DURATION_MS = 1100;
const NOTE_DURATION_MS_PER_CHARACTER = 35;
const PLAY_LABEL = "▶ Replay";
const PAUSE_LABEL = "❚❚ Pause";

export class Player {
  #timeline;
  #onSeek;
  #timer = null;
  #playButton = createButton(
    PLAY_LABEL,
    () => (this.#timer ? this.pause() : this.#play()),
    "button.play",
  );
  #slider = createElement("input", {
    type: "range",
    min: 0,
    "aria-label": "Position in the run",
    oninput: () => this.#stepBy(0),
  });
  element = createElement(
    "div.player",
    this.#playButton,
    createButton("‹", () => this.#stepBy(-1), "button", { "aria-label": "Step back" }),
    createButton("›", () => this.#stepBy(1), "button", { "aria-label": "Step forward" }),
    this.#slider,
  );

  /**
   * @param {Timeline} timeline The timeline whose cards are the steps.
   * @param {Function} onSeek Gets the number of events to show, and the current card if any.
   */
  constructor(timeline, onSeek) {
    this.#timeline = timeline;
    this.#onSeek = onSeek;
  }

  get #position() {
    return Number(this.#slider.value);
  }

  get #endPosition() {
    return this.#timeline.cards.size + 1;
  }

  /** Extend the slider to the timeline's cards and put it at the end, without seeking. */
  resetSlider() {
    this.#slider.max = this.#endPosition;
    this.#slider.value = this.#endPosition;
  }

  /** Pause at `card`, or at the end of the run if it is undefined. */
  seekToCard(card) {
    this.pause();
    this.#seek(card ? [...this.#timeline.cards.values()].indexOf(card) + 1 : this.#endPosition);
  }

  pause() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.#playButton.textContent = PLAY_LABEL;
  }

  #stepBy(offset) {
    this.pause();
    this.#seek(this.#position + offset);
  }

  #seek(position) {
    this.#slider.value = Math.max(0, Math.min(position, this.#endPosition));
    const card = [...this.#timeline.cards.values()][this.#position - 1];
    const eventCount =
      this.#position === this.#endPosition ? Infinity : (card?.event.index ?? 0) + 1;
    this.#onSeek(eventCount, card);
    return card;
  }

  #play() {
    if (this.#position === this.#endPosition) this.#seek(0);
    this.#playButton.textContent = PAUSE_LABEL;
    const advance = () => {
      const card = this.#seek(this.#position + 1);
      if (!card) return this.pause();
      const noteDuration = card.note.textContent.length * NOTE_DURATION_MS_PER_CHARACTER;
      this.#timer = setTimeout(advance, STEP_DURATION_MS + noteDuration);
    };
    advance();
  }
}
