// A group of Plotly charts, and the styles that all charts share.
import { createElement } from "./dom.js";
import { truncateText } from "./format.js";

// Okabe and Ito's palette. Each color has its own marker, so that color is never the only cue.
export const COLORS = ["#2b7bd6", "#d55e00", "#009e73", "#cc79a7", "#e69f00"];
export const MARKER_SYMBOLS = ["circle", "square", "diamond", "triangle-up", "x"];
export const GRAY = "#8a93a1";
export const REFERENCE_LINE = { dash: "dot", color: GRAY, width: 1.5 };
const MAX_LABEL_LENGTH = 26;

/** Truncate `text` to `maxLength` and escape it, because Plotly parses HTML in labels. */
export function formatChartLabel(text, maxLength = MAX_LABEL_LENGTH) {
  return truncateText(text, maxLength)
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}

export class ChartGroup {
  #charts;
  #loadPlotly;
  #state = null;
  #resizeObserver = new ResizeObserver(() => this.#state && this.update(this.#state));

  /**
   * @param {object[]} definitions Each chart's `title`, and `createFigure(state)`, which returns
   *   Plotly's `data` together with layout properties, or null to hide the chart.
   * @param {Function} loadPlotly Returns a promise of the Plotly module.
   */
  constructor(definitions, loadPlotly) {
    this.#loadPlotly = loadPlotly;
    this.#charts = definitions.map(({ title, createFigure }) => {
      const plot = createElement("div.plot", { role: "img", "aria-label": title });
      const element = createElement("div.chart", { hidden: "" }, createElement("h3", title), plot);
      return { createFigure, plot, element, renderedKey: null };
    });
    this.element = createElement(
      "div.charts",
      this.#charts.map((chart) => chart.element),
    );
    this.#resizeObserver.observe(this.element);
  }

  /** Render each chart whose figure for `state`, or whose width, has changed. */
  update(state) {
    this.#state = state;
    if (!this.element.clientWidth) return;
    const figures = this.#charts.map((chart) => chart.createFigure(state));
    // A chart's width depends on which others are visible, so visibility is set first.
    for (const [index, chart] of this.#charts.entries()) chart.element.hidden = !figures[index];
    for (const [index, chart] of this.#charts.entries()) {
      if (figures[index]) this.#renderChart(chart, figures[index]);
    }
  }

  dispose() {
    this.#resizeObserver.disconnect();
  }

  #renderChart(chart, figure) {
    const width = chart.element.clientWidth;
    const key = JSON.stringify([figure, width]);
    if (key === chart.renderedKey) return;
    chart.renderedKey = key;
    const { data, xaxis, yaxis, ...layoutOverrides } = figure;
    const layout = {
      width,
      margin: { l: 8, r: 8, t: 4, b: 22 },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      font: { family: "system-ui, sans-serif", size: 11 },
      showlegend: false,
      xaxis: { fixedrange: true, ...xaxis },
      yaxis: { fixedrange: true, automargin: true, ...yaxis },
      ...layoutOverrides,
    };
    this.#loadPlotly().then((plotly) =>
      plotly.react(chart.plot, data, layout, { displayModeBar: false }),
    );
  }
}
