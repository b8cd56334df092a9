// Connects the views to Gradio's HTML components. hgivr_core/web/viewer.py calls this module.
import { createElement } from "./dom.js";
import { Inspector } from "./inspector.js";
import { ReportView } from "./report-view.js";

const REQUEST_FAILED_MESSAGE =
  "The app cannot be reached, or the traces are too large for this site.";

// The keys are the values of `ViewerCommand` in viewer.py.
const COMMANDS = {
  wait: (view) => view.showQueued(),
  lose: (view) => view.showRequestFailure(),
  stop: (view) => view.cancel(),
  reveal: (view) => view.scrollIntoView(),
};

// Gradio's client resolves to undefined when a request fails.
async function resolveOrReportFailure(request) {
  const result = await request.catch(console.error);
  return result ?? { id: `failed-${Date.now()}`, error: REQUEST_FAILED_MESSAGE };
}

/**
 * The views of one Gradio page. A `component` holds the variables of Gradio's `js_on_load`, and
 * `emit(data)`, which triggers the component's event in Python.
 */
export class GradioViews {
  #settings;
  #viewsByName = new Map();
  #plotlyPromise = null;

  /** @param {object} settings Python's part of the views' context, and `plotlyPath`. */
  constructor(settings) {
    this.#settings = settings;
  }

  mountInspector(name, component) {
    const { server, emit } = component;
    this.#mountView(name, Inspector, component, {
      parseTraces: (files) => resolveOrReportFailure(server.open_traces({ files })),
      exportPage: (logs) => resolveOrReportFailure(server.export_page({ logs })),
      forkRun: (run, place, text) => {
        this.sendCommand(name, "wait");
        emit({ log: run.toJsonLines(), place, text });
      },
    });
  }

  mountReport(name, component) {
    this.#mountView(name, ReportView, component, { openRuns: component.emit });
  }

  /** Run `command` on the view `name`. A view in a tab that was never shown is not mounted. */
  sendCommand(name, command) {
    const view = this.#viewsByName.get(name);
    if (view) COMMANDS[command](view);
  }

  #mountView(name, ViewClass, { element, props, watch }, actions) {
    const context = { ...this.#settings, ...actions, loadPlotly: () => this.#loadPlotly() };
    const view = new ViewClass(element.querySelector(".inspector-host"), context);
    this.#viewsByName.set(name, view);
    view.show(props.value);
    watch("value", () => view.show(props.value));
  }

  #loadPlotly() {
    this.#plotlyPromise ??= new Promise((resolve) => {
      const src = `${window.gradio_config.root.replace(/\/$/, "")}/${this.#settings.plotlyPath}`;
      document.head.append(createElement("script", { src, onload: () => resolve(window.Plotly) }));
    });
    return this.#plotlyPromise;
  }
}
