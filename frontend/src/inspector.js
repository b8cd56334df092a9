// The view of one or more runs, whether they are live, opened from files or exported.
import { createComparison } from "./comparison.js";
import { createElement, downloadText, mountInShadowRoot, replaceContent } from "./dom.js";
import { RunPanel } from "./run-panel.js";
import { createBusyMessage, createButton, createErrorMessage } from "./widgets.js";

const EMPTY_MESSAGE =
  "Nothing is open. Choose an image and press Run, pick a lesson, or open a saved trace.";

export class Inspector {
  #context;
  #element;
  #panelsByKey = new Map();
  #batchId = null;
  #stoppedBatchIds = new Set();
  #isCancelled = false;
  #message = createElement("div");
  #comparison = createElement("div.comparison");
  #panelContainer = createElement("div.panes");

  /**
   * @param {Element} host The element that gets the shadow root.
   * @param {object} context `styles`, `maxSideByDetail` and `choiceLetters`, which Python supplies,
   *   and `loadPlotly()`. Only the app adds `maxRuns`, `forkRun(run, place, text)`,
   *   `parseTraces(namedTexts)` and `exportPage(logs)`.
   */
  constructor(host, context) {
    this.#context = context;
    this.#element = createElement(
      "div.inspector",
      context.parseTraces && this.#createFileButtons(),
      this.#message,
      this.#comparison,
      this.#panelContainer,
    );
    mountInShadowRoot(host, context.styles, this.#element);
    this.#renderPanels();
  }

  get #panels() {
    return [...this.#panelsByKey.values()];
  }

  /**
   * Show a batch of runs. A later state with the same `id` updates it.
   * @param {?object} state { id, runs, beside } or { id, error }. With `beside`, a new batch is
   *   added to the open runs. `RunPanel.update` describes the items of `runs`.
   */
  show(state) {
    if (!state?.id || this.#stoppedBatchIds.has(state.id)) return;
    if (state.error) return this.#showError(state.error);
    const isNewBatch = state.id !== this.#batchId;
    if (isNewBatch) {
      this.#stopBatch();
      this.#batchId = state.id;
      this.#limitPanelCount(state.beside ? this.#context.maxRuns - state.runs.length : 0);
    }
    const changes = state.runs.map((runState, index) => {
      const key = `${state.id}/${index}`;
      if (isNewBatch) {
        this.#panelsByKey.set(key, new RunPanel(this.#context, () => this.#closePanel(key)));
      }
      return this.#panelsByKey.get(key)?.update(runState);
    });
    if (isNewBatch || changes.some(Boolean)) this.#renderPanels();
  }

  /** Show that a request is queued, until the server sends its first state. */
  showQueued() {
    this.#isCancelled = false;
    if (this.#panels.some((panel) => panel.isBusy)) return;
    replaceContent(this.#message, createBusyMessage("Queued: waiting for a turn"));
    this.scrollIntoView();
  }

  /** Show that the request failed, unless it was cancelled: Gradio reports that as a failure too. */
  showRequestFailure() {
    if (this.#isCancelled) return;
    this.#stopBatch();
    this.#showError("The app cannot be reached, or its queue is full; try again in a moment.");
  }

  /** Mark the runs in progress as stopped, and ignore further states of their batch. */
  cancel() {
    this.#isCancelled = true;
    this.#stopBatch();
  }

  /** Scroll to the inspector, unless its top is in the upper half of the viewport. */
  scrollIntoView() {
    const { top } = this.#element.getBoundingClientRect();
    if (top > innerHeight / 2 || top < 0) this.#element.scrollIntoView();
  }

  #showError(message) {
    replaceContent(this.#message, createErrorMessage(message));
  }

  #stopBatch() {
    replaceContent(this.#message);
    this.#stoppedBatchIds.add(this.#batchId);
    for (const panel of this.#panels) {
      if (panel.isBusy) panel.update({ status: { state: "stopped" } });
    }
  }

  #limitPanelCount(maxCount) {
    // The first run is the reference of the comparison, so it is closed last.
    const [firstKey, ...otherKeys] = this.#panelsByKey.keys();
    for (const key of [...otherKeys, firstKey]) {
      if (this.#panelsByKey.size > maxCount) this.#closePanel(key);
    }
  }

  #closePanel(key) {
    this.#panelsByKey.get(key).dispose();
    this.#panelsByKey.delete(key);
    this.#renderPanels();
  }

  #renderPanels() {
    const panels = this.#panels;
    const container = this.#panelContainer;
    this.#element.dataset.count = panels.length;
    container.querySelector(".empty")?.remove();
    container.append(...panels.map(({ element }) => element).filter((node) => !node.parentNode));
    if (!panels.length) container.append(createElement("p.empty", EMPTY_MESSAGE));
    replaceContent(this.#comparison, createComparison(panels));
  }

  #createFileButtons() {
    const fileInput = createElement("input", {
      type: "file",
      accept: ".jsonl",
      multiple: "",
      hidden: "",
      // The input is cleared so that choosing the same file again fires another change event.
      onchange: () =>
        this.#openTraces([...fileInput.files]).finally(() => {
          fileInput.value = "";
        }),
    });
    return createElement(
      "div.files",
      fileInput,
      createButton("Open traces", () => fileInput.click()),
      createButton("Export page", () => this.#exportPage(), "button.export"),
    );
  }

  async #openTraces(files) {
    const { maxRuns, parseTraces } = this.#context;
    if (files.length > maxRuns) return this.#showError(`Open at most ${maxRuns} traces at once.`);
    const namedTexts = await Promise.all(files.map(async (file) => [file.name, await file.text()]));
    const hasOnlyLessons = this.#panels.every((panel) => panel.run.header?.title);
    this.show({ ...(await parseTraces(namedTexts)), beside: !hasOnlyLessons });
  }

  async #exportPage() {
    const runs = this.#panels.map((panel) => panel.run).filter((run) => run.startEvent);
    const { page, error } = await this.#context.exportPage(runs.map((run) => run.toJsonLines()));
    if (error) this.#showError(error);
    else downloadText(`${runs[0].fileName}.html`, page, "text/html");
  }
}
