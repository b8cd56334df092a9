// A run's events as cards nested in spans. It only appends, so expanded cards stay expanded.
import { createElement, replaceContent } from "./dom.js";
import { CARD_RENDERERS } from "./event-cards.js";
import { createEventDetails } from "./event-details.js";
import { formatScore, formatSeconds } from "./format.js";
import { getRequestText, getResponseText } from "./messages.js";
import { createBadge, createButton } from "./widgets.js";

// Events of these kinds can follow a model call without being its result.
const INDEPENDENT_KINDS = new Set(["noted", "tool", "called"]);

export class Timeline {
  element = createElement("div.timeline");
  /** The cards by event index. */
  cards = new Map();
  #run;
  #context;
  #listeners;
  #spansById = new Map();
  #elementsByEventIndex = new Map();
  #cardsByPlace = new Map();
  #unclaimedCallCards = new Map();
  #draftsByPlace = new Map();
  #searchTree = null;

  /**
   * @param {Run} run The run whose events are added.
   * @param {object} context See `Inspector`.
   * @param {object} listeners `onSelect(event)`, with null when a card closes, and `onNoteSaved()`.
   */
  constructor(run, context, listeners) {
    this.#run = run;
    this.#context = context;
    this.#listeners = listeners;
  }

  addEvent(event) {
    if (event.kind === "span") this.#startSpan(event);
    else if (event.kind === "span_end") this.#endSpan(event);
    else if (event.kind === "scored" && event.depth !== null) this.#extendSearchTree(event);
    else if (CARD_RENDERERS.has(event.kind)) this.#addCard(event);
  }

  #getSpanContent(spanId) {
    return this.#spansById.get(spanId)?.content ?? this.element;
  }

  #startSpan(event) {
    const parent = this.#getSpanContent(event.span);
    const isNested = event.span !== 0;
    const heading = createElement("h3", event.title);
    const content = createElement("div.content");
    const section = createElement(isNested ? "section.branch" : "section.span", heading, content);
    if (isNested && !parent.lastElementChild?.matches(".branches")) {
      parent.append(createElement("div.branches"));
    }
    (isNested ? parent.lastElementChild : parent).append(section);
    this.#spansById.set(event.id, { section, heading, content, startTime: event.at });
    this.#elementsByEventIndex.set(event.index, section);
  }

  #endSpan(event) {
    const span = this.#spansById.get(event.id);
    if (!span) return;
    const duration = createElement("span.duration", formatSeconds(event.at - span.startTime));
    span.heading.append(duration);
    span.section.classList.add("ended");
    this.#elementsByEventIndex.set(event.index, duration);
  }

  #addCard(event) {
    const { label, badges, body, className } = CARD_RENDERERS.get(event.kind)(event, this.#run);
    const card = { event, calls: event.kind === "called" ? [event] : this.#claimCalls(event) };
    card.toggleButton = createButton(label, null, "button.label", { "aria-expanded": "false" });
    card.header = createElement("header", card.toggleButton, badges);
    card.note = createElement("aside.note", { dir: "auto" }, this.#getNote(event));
    // A click that ends a text selection does not toggle the card.
    const onclick = () => getSelection().type !== "Range" && this.#toggleDetails(card);
    card.element = createElement(
      `article.card.${event.kind}.${className ?? ""}`,
      createElement("div.face", { onclick }, card.header, body),
      card.note,
    );
    this.#getSpanContent(event.span).append(card.element);
    this.cards.set(event.index, card);
    this.#elementsByEventIndex.set(event.index, card.element);
    if (event.kind === "called") this.#unclaimedCallCards.set(event.place, card);
    else if (event.place) this.#cardsByPlace.set(event.place, card);
  }

  #getNote(event) {
    return this.#run.header.notes[event.index] ?? "";
  }

  /** Return the model calls that led to `event`, and remove their cards unless they are expanded. */
  #claimCalls(event) {
    if (INDEPENDENT_KINDS.has(event.kind)) return [];
    const callCards =
      "call" in event
        ? [this.#unclaimedCallCards.get(event.call)].filter(Boolean)
        : [...this.#unclaimedCallCards.values()].filter((card) => card.event.span === event.span);
    for (const card of callCards) {
      this.#unclaimedCallCards.delete(card.event.place);
      if (card.details) continue;
      card.element.remove();
      this.cards.delete(card.event.index);
      this.#elementsByEventIndex.delete(card.event.index);
    }
    return callCards.map((card) => card.event);
  }

  /** Move the cards of one search level under their parents' cards. */
  #extendSearchTree(event) {
    this.#searchTree ??= this.#getSpanContent(event.span).appendChild(
      createElement("ul.tree", { "aria-label": `Search tree, by ${event.by}` }),
    );
    const calls = this.#claimCalls(event);
    for (const { id, parent, text, score, kept } of event.candidates) {
      const card = this.#cardsByPlace.get(id);
      if (!card) continue;
      if (!card.childList) {
        const parentList = this.#cardsByPlace.get(parent)?.childList ?? this.#searchTree;
        card.childList = createElement("ul");
        card.calls.push(...calls.filter((call) => getRequestText(call.request).includes(text)));
        card.header.append(createElement("span.value", { title: event.by }, formatScore(score)));
        const listItem = parentList.appendChild(createElement("li", card.element, card.childList));
        this.#elementsByEventIndex.set(card.event.index, listItem);
      }
      if (!kept) {
        card.element.classList.add("pruned");
        card.header.append(createBadge("✕ pruned"));
      }
    }
  }

  #toggleDetails(card) {
    const onNoteSaved = () => {
      card.note.textContent = this.#getNote(card.event);
      this.#listeners.onNoteSaved();
    };
    const isExpanding = !card.details;
    card.details?.remove();
    card.details = isExpanding
      ? card.element.appendChild(createEventDetails(this.#run, card, this.#context, onNoteSaved))
      : null;
    card.toggleButton.setAttribute("aria-expanded", String(isExpanding));
    this.#listeners.onSelect(isExpanding ? card.event : null);
  }

  /** Show the responses that are still being generated: { span, purpose, text } by place. */
  updateDrafts(partialResponses) {
    for (const [place, draft] of this.#draftsByPlace) {
      if (place in partialResponses) continue;
      draft.remove();
      this.#draftsByPlace.delete(place);
    }
    for (const [place, { span, purpose, text }] of Object.entries(partialResponses)) {
      if (!this.#draftsByPlace.has(place)) {
        const header = createElement("header", createElement("span.label", purpose));
        const face = createElement("div.face", header, createElement("p.prose"));
        const draft = createElement("article.card.draft", face);
        this.#draftsByPlace.set(place, this.#getSpanContent(span).appendChild(draft));
      }
      replaceContent(this.#draftsByPlace.get(place).querySelector("p"), text);
    }
  }

  /** Hide all but the first `eventCount` events. */
  showFirstEvents(eventCount) {
    for (const [index, element] of this.#elementsByEventIndex) element.hidden = index >= eventCount;
  }

  /** Highlight `card` and scroll to it. */
  revealCard(card) {
    this.element.querySelector(".current")?.classList.remove("current");
    card.element.classList.add("current");
    card.element.scrollIntoView({ block: "nearest" });
  }

  /** Return the cards whose text or calls contain `query`, and dim the others. */
  searchCards(query) {
    const searchText = query.trim().toLowerCase();
    const matchingCards = [];
    for (const card of this.cards.values()) {
      const texts = [
        card.element.textContent,
        ...card.calls.flatMap((call) => [
          getRequestText(call.request),
          getResponseText(call.reply),
        ]),
      ];
      const isMatch = texts.some((text) => text.toLowerCase().includes(searchText));
      card.element.classList.toggle("unmatched", !isMatch);
      if (isMatch && searchText) matchingCards.push(card);
    }
    return matchingCards;
  }
}
