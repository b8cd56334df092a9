// One run on the page: its overview, media, charts and timeline.
import { ChartGroup } from "./charts.js";
import { Clock } from "./clock.js";
import { createElement, downloadText, replaceContent } from "./dom.js";
import { formatCount } from "./format.js";
import { createMediaPanel } from "./images.js";
import { createAnswerList, createHeading, createResult, createStatusLine } from "./overview.js";
import { Player } from "./player.js";
import { Run } from "./run.js";
import { RUN_CHARTS } from "./run-charts.js";
import { Timeline } from "./timeline.js";
import { createButton } from "./widgets.js";

const HEADING_KINDS = new Set(["started", "analyzed"]);

/** Return the status of a run that is not in progress, from its end event if it has one. */
function getFinalStatus(endEvent) {
  if (!endEvent) return { state: "truncated" };
  if (endEvent.status !== "failed") return { state: "done" };
  return { state: "failed", label: endEvent.error ?? endEvent.stop_reason };
}

export class RunPanel {
  run = new Run();
  #status = { state: "queued", label: "Waiting for a turn" };
  #visibleEventCount = Infinity;
  #selectedEvent = null;
  #renderedMediaKey = null;
  #charts;
  #player;
  #clock = new Clock();
  #lesson = createElement("div.lesson");
  #heading = createElement("div.heading");
  #result = createElement("div.result");
  #statusLine = createElement("div.state");
  #media = createElement("div.media");
  #answerList = createElement("div.list");

  /**
   * @param {object} context See `Inspector`.
   * @param {Function} onClose Called when the panel's close button is pressed.
   */
  constructor(context, onClose) {
    this.timeline = new Timeline(this.run, context, {
      onSelect: (event) => this.#selectEvent(event),
      onNoteSaved: () => this.#renderLesson(),
    });
    this.#charts = new ChartGroup(RUN_CHARTS, context.loadPlotly);
    this.#player = new Player(this.timeline, (eventCount, card) => this.#seek(eventCount, card));
    const downloadTrace = () =>
      downloadText(`${this.run.fileName}.jsonl`, this.run.toJsonLines(), "application/jsonl");
    this.element = createElement(
      "section.pane.empty-run",
      this.#lesson,
      createElement(
        "header.overview",
        this.#heading,
        this.#result,
        createButton("✕", onClose, "button.close", { "aria-label": "Close this run" }),
      ),
      this.#statusLine,
      createElement(
        "div.toolbar",
        this.#player.element,
        this.#createSearchBox(),
        createButton("Download trace", downloadTrace),
      ),
      createElement(
        "div.body",
        createElement("div.sidebar", this.#media, this.#answerList, this.#charts.element),
        this.timeline.element,
      ),
    );
  }

  get isBusy() {
    return ["queued", "running"].includes(this.#status.state);
  }

  /**
   * Show the run's latest state. New tokens alone do not render the overview again.
   * @param {object} runState `log`: all JSON Lines so far. `live`: the partial responses by place.
   *   `status`: { state, label, share }, or null once the log itself tells how the run ended.
   * @returns {boolean} Whether an event was added or the state changed.
   */
  update({ log, live = {}, status }) {
    const newEvents = log ? this.run.readLog(log) : [];
    for (const event of newEvents) this.timeline.addEvent(event);
    this.timeline.updateDrafts(live);
    const previousState = this.#status.state;
    this.#setStatus(status ?? getFinalStatus(this.run.endEvent));
    const hasChanged = newEvents.length > 0 || previousState !== this.#status.state;
    if (!this.run.startEvent || !hasChanged) return false;
    if (newEvents.some((event) => HEADING_KINDS.has(event.kind))) {
      this.element.classList.remove("empty-run");
      replaceContent(this.#heading, createHeading(this.run));
      this.#renderLesson();
    }
    this.#player.resetSlider();
    this.#renderState();
    return true;
  }

  /** Remove the panel, and stop its timers and observers. */
  dispose() {
    this.#clock.setRunning(false);
    this.#player.pause();
    this.#charts.dispose();
    this.run.dispose();
    this.element.remove();
  }

  #setStatus(status) {
    const previousStatus = this.#status;
    this.#status = status;
    if (status.state !== previousStatus.state) this.#clock.setRunning(false);
    this.#clock.setRunning(this.isBusy);
    const isUnchanged = JSON.stringify(status) === JSON.stringify(previousStatus);
    if (!isUnchanged || !this.#statusLine.hasChildNodes()) {
      replaceContent(this.#statusLine, createStatusLine(status, this.#clock.element));
    }
    this.element.classList.toggle("busy", this.isBusy);
  }

  #renderState() {
    const state = this.run.getState(this.#visibleEventCount);
    const isReplaying = this.#visibleEventCount < this.run.events.length;
    const wereConcernsOpen = this.#result.querySelector("details")?.open;
    const stateName = isReplaying ? "replaying" : this.#status.state;
    replaceContent(this.#result, createResult(this.run, state, stateName));
    if (wereConcernsOpen) this.#result.querySelector("details")?.setAttribute("open", "");
    replaceContent(this.#answerList, createAnswerList(this.run, state));
    const focusEvent = this.#selectedEvent ?? state.focusEvent;
    // Replacing unchanged images would make them flicker.
    const mediaKey = `${focusEvent?.index}/${this.run.images.size}`;
    if (mediaKey !== this.#renderedMediaKey) {
      replaceContent(this.#media, createMediaPanel(this.run, focusEvent));
      this.#renderedMediaKey = mediaKey;
    }
    this.#charts.update(state);
  }

  #selectEvent(event) {
    this.#selectedEvent = event;
    this.#renderState();
  }

  #seek(eventCount, card) {
    this.#visibleEventCount = eventCount;
    this.timeline.showFirstEvents(eventCount);
    if (card) this.timeline.revealCard(card);
    this.#renderState();
  }

  // The notes on the run's first and last events are a lesson's introduction and its exercise.
  #renderLesson() {
    const { title, notes } = this.run.header;
    const introduction = notes[0];
    const exercise = notes[this.run.endEvent?.index];
    const cardsWithNotes = [...this.timeline.cards.values()].filter(
      ({ event }) => notes[event.index],
    );
    const seekToNextNote = () => {
      const startIndex = Number.isFinite(this.#visibleEventCount) ? this.#visibleEventCount : 0;
      this.#player.seekToCard(cardsWithNotes.find(({ event }) => event.index >= startIndex));
    };
    replaceContent(
      this.#lesson,
      Boolean(title || introduction) &&
        createElement(
          "div",
          createElement("h2", title),
          introduction && createElement("p", introduction),
          exercise && createElement("p", createElement("b", "Try it: "), exercise),
        ),
      cardsWithNotes.length > 0 && createButton("Next note ›", seekToNextNote),
    );
  }

  #createSearchBox() {
    let matchingCards = [];
    let nextIndex = 0;
    const matchCount = createElement("output.aside");
    const input = createElement("input", {
      type: "search",
      placeholder: "Search",
      "aria-label": "Search this run",
      oninput: () => {
        matchingCards = this.timeline.searchCards(input.value);
        nextIndex = 0;
        matchCount.textContent = input.value.trim()
          ? formatCount(matchingCards.length, "step")
          : "";
      },
      onkeydown: ({ key }) => {
        if (key !== "Enter" || !matchingCards.length) return;
        this.timeline.revealCard(matchingCards[nextIndex]);
        nextIndex = (nextIndex + 1) % matchingCards.length;
      },
    });
    return createElement("div.search", input, matchCount);
  }
}
