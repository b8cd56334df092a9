// The events of one run as they arrive, and the state that they imply.

const IMAGE_FOCUS_KINDS = new Set(["tool", "checked", "zoomed"]);

/** Return whether a `verified` event reached its threshold, or null if all verifiers abstained. */
export const isVerificationPassed = ({ score, threshold }) =>
  score === null ? null : score >= threshold;

export class Run {
  header = null;
  /** The events of the trace, each with its `index` and the `previous` event of its kind. */
  events = [];
  /** { url, width, height } by image id. */
  images = new Map();
  #lastEventByKind = new Map();
  #eventLines = [];
  #readLength = 0;

  /** Read `log`, which is all of the run's JSON Lines so far, and return the new events. */
  readLog(log) {
    const newEvents = [];
    for (const line of log.slice(this.#readLength).split("\n").filter(Boolean)) {
      if (this.header) newEvents.push(this.#addEvent(line));
      else this.header = JSON.parse(line);
    }
    this.#readLength = log.length;
    return newEvents;
  }

  #addEvent(line) {
    const event = JSON.parse(line);
    event.index = this.events.length;
    event.previous = this.#lastEventByKind.get(event.kind);
    this.#lastEventByKind.set(event.kind, event);
    this.#eventLines.push(line);
    this.events.push(event);
    if (event.kind === "picture") this.#addImage(event.picture);
    return event;
  }

  #addImage({ id, mime, width, height, data }) {
    const bytes = Uint8Array.fromBase64(data, { alphabet: "base64url" });
    const url = URL.createObjectURL(new Blob([bytes], { type: mime }));
    this.images.set(id, { url, width, height });
  }

  /** Free the memory of the images. */
  dispose() {
    for (const { url } of this.images.values()) URL.revokeObjectURL(url);
  }

  get startEvent() {
    return this.events[0];
  }

  get analysisEvent() {
    return this.#lastEventByKind.get("analyzed");
  }

  get endEvent() {
    return this.#lastEventByKind.get("finished");
  }

  get isVideo() {
    return this.startEvent.duration !== null;
  }

  get name() {
    const { strategy, edits } = this.startEvent;
    return Object.keys(edits).length ? `${strategy}, edited` : strategy;
  }

  get fileName() {
    return this.header.title || this.startEvent.strategy;
  }

  /** Return the text of the trace file, with any notes that were written in the browser. */
  toJsonLines() {
    return `${[JSON.stringify(this.header), ...this.#eventLines].join("\n")}\n`;
  }

  /** Return the state of the run after its first `eventCount` events. */
  getState(eventCount = this.events.length) {
    const events = this.events.slice(0, eventCount);
    const selectEvents = (...kinds) => events.filter((event) => kinds.includes(event.kind));
    const modelCalls = selectEvents("called");
    return {
      answers: selectEvents("answered"),
      verifications: selectEvents("verified"),
      calls: selectEvents("called", "tool"),
      confirmation: selectEvents("confirmed").at(-1),
      endEvent: selectEvents("finished").at(-1),
      focusEvent: events.findLast((event) => IMAGE_FOCUS_KINDS.has(event.kind)),
      modelCallCount: modelCalls.length,
      replayedCallCount: modelCalls.filter((call) => call.replayed).length,
      outputTokenCount: modelCalls.reduce((sum, call) => sum + call.reply.usage.output_tokens, 0),
      elapsedSeconds: events.at(-1)?.at ?? 0,
    };
  }

  /**
   * Return the id of the image that `crop` was taken from, or undefined if that is ambiguous.
   * A trace of format 1 records no source, only a frame's time.
   */
  findSourceImage(crop) {
    if (crop.source) return crop.source;
    const candidates = this.startEvent.views.filter((view) => view.time === crop.time);
    return candidates.length === 1 ? candidates[0].picture : undefined;
  }

  /** Return whether `answer` is the known answer, or null if none is known. */
  isCorrect(answer) {
    const expectedKey = this.startEvent.expected_key;
    return expectedKey === null ? null : answer.key === expectedKey;
  }

  /** Return whether `answer` is correct and the one before it was not, or the reverse. */
  changesCorrectness(answer) {
    const { previous } = answer;
    // Answers in parallel branches do not follow each other.
    const isInBranch = answer.place.includes(".");
    if (!previous || previous.planted || isInBranch) return false;
    return this.isCorrect(answer) !== this.isCorrect(previous);
  }
}
