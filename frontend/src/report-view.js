// The view of a report on an evaluation: its tables, its charts and its questions.
import { ChartGroup } from "./charts.js";
import { Clock } from "./clock.js";
import { createElement, mountInShadowRoot, replaceContent } from "./dom.js";
import { REPORT_CHARTS } from "./report-charts.js";
import { createQuestionTable } from "./report-questions.js";
import { createTableSection } from "./report-tables.js";
import { createBusyMessage, createErrorMessage } from "./widgets.js";

const EMPTY_MESSAGE =
  "Does a strategy help, and at what cost? Press Evaluate to try the examples, or bring your own questions.";

export class ReportView {
  #charts;
  #openRuns;
  #clock = new Clock();
  #message = createElement("div");
  #body = createElement("div");

  /**
   * @param {Element} host The element that gets the shadow root.
   * @param {object} context `styles` and `loadPlotly()`. Only the app adds `openRuns(selection)`.
   */
  constructor(host, { styles, loadPlotly, openRuns }) {
    this.#openRuns = openRuns;
    this.#charts = new ChartGroup(REPORT_CHARTS, loadPlotly);
    const content = [{ "data-count": 1 }, this.#message, this.#body];
    mountInShadowRoot(host, styles, createElement("div.inspector.report", content));
  }

  /** Show that a request is queued, until the server sends its first state. */
  showQueued() {
    this.show({ status: "Queued: waiting for a turn" });
  }

  /** Show `state`: a report, { status, share } while a job runs, { error }, or null. */
  show(state) {
    const { error, status, share } = state ?? {};
    this.#clock.setRunning(Boolean(status));
    replaceContent(
      this.#message,
      error && createErrorMessage(error),
      status && createBusyMessage(status, share, this.#clock.element),
    );
    if (!state) replaceContent(this.#body, createElement("p.empty", EMPTY_MESSAGE));
    else if (state.tables) this.#renderReport(state);
    else if (status) replaceContent(this.#body);
  }

  #renderReport({ summary, headline, failures, tables, questions }) {
    const [mainTable, ...otherTables] = tables;
    replaceContent(
      this.#body,
      createElement(
        "section.sheet",
        createElement("h2", summary.kind === "inertia" ? "Textual inertia" : "Does it help?"),
        createElement("p.aside", headline),
        failures && createElement("p.status.failures", failures),
        createTableSection(mainTable, true),
        this.#charts.element,
        otherTables.map((table, index) => createTableSection(table, index === 0)),
        createQuestionTable(questions, summary.baseline, this.#openRuns),
      ),
    );
    this.#charts.update(summary);
  }
}
