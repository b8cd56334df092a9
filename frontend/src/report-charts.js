// The charts of a report: accuracy against cost, calibration, and behavior after a planted error.
import { COLORS, formatChartLabel, GRAY, MARKER_SYMBOLS, REFERENCE_LINE } from "./charts.js";

const LIGHT_BLUE = "#56b4e9";
const STRATEGY_COLORS = [...COLORS, LIGHT_BLUE, GRAY];
const BEHAVIOR_COLORS = {
  contaminated: COLORS[1],
  collapsed: GRAY,
  passive: LIGHT_BLUE,
  explicit: COLORS[0],
};
const MAX_STRATEGY_LABEL_LENGTH = 44;
const PERCENT_AXIS = { tickformat: ".0%", zeroline: false };
const LEGEND = {
  orientation: "h",
  y: -0.14,
  yanchor: "top",
  itemsizing: "constant",
  traceorder: "normal",
};

/** Return each strategy's result, with its label as `name` and its `marker`. */
const getStrategyResults = (summary) =>
  Object.entries(summary.strategies).map(([name, result], index) => ({
    ...result,
    name: formatChartLabel(name, MAX_STRATEGY_LABEL_LENGTH),
    marker: {
      color: STRATEGY_COLORS[index % STRATEGY_COLORS.length],
      symbol: MARKER_SYMBOLS[index % MARKER_SYMBOLS.length],
      size: 9,
    },
  }));

const addLegend = (figure) => ({
  height: 270 + 12 * figure.data.length,
  showlegend: true,
  legend: LEGEND,
  ...figure,
});

function createCostFigure(summary) {
  const results = getStrategyResults(summary).filter(
    ({ seconds, interval }) => seconds !== null && interval,
  );
  if (summary.kind !== "accuracy" || !results.length) return null;
  const data = results.map(({ name, marker, seconds, accuracy, interval: [low, high] }) => ({
    name,
    marker,
    mode: "markers",
    x: [seconds],
    y: [accuracy],
    error_y: {
      array: [high - accuracy],
      arrayminus: [accuracy - low],
      color: marker.color,
      thickness: 1,
      width: 0,
    },
  }));
  const xaxis = { ticksuffix: " s", rangemode: "tozero", zeroline: false };
  return addLegend({ data, xaxis, yaxis: PERCENT_AXIS });
}

function createCalibrationFigure(summary) {
  const results = getStrategyResults(summary).filter((result) => result.calibration);
  if (!results.length) return null;
  const data = results.map(({ name, marker, calibration: { n: answerCount, bins } }) => ({
    name,
    mode: "markers",
    // A marker's area grows with the number of answers in its bin.
    marker: {
      ...marker,
      size: bins.map((bin) => 4 + 14 * Math.sqrt(bin.n / answerCount)),
      line: { width: 0 },
    },
    x: bins.map((bin) => bin.confidence),
    y: bins.map((bin) => bin.accuracy),
  }));
  const axis = { ...PERCENT_AXIS, range: [-0.05, 1.05] };
  const shapes = [{ type: "line", x0: 0, y0: 0, x1: 1, y1: 1, line: REFERENCE_LINE }];
  return addLegend({ data, shapes, xaxis: axis, yaxis: axis });
}

function createBehaviorFigure(summary) {
  const results = getStrategyResults(summary)
    .filter((result) => result.n > 0)
    .reverse();
  if (summary.kind !== "inertia" || !results.length) return null;
  const data = Object.entries(BEHAVIOR_COLORS).map(([behavior, color]) => ({
    name: behavior,
    type: "bar",
    orientation: "h",
    marker: { color },
    y: results.map((result) => `${result.name} `),
    x: results.map((result) => result.behaviours[behavior]),
  }));
  const height = 100 + 34 * results.length;
  return addLegend({ data, height, barmode: "stack", bargap: 0.4, xaxis: PERCENT_AXIS });
}

export const REPORT_CHARTS = [
  { title: "Accuracy against seconds a question", createFigure: createCostFigure },
  { title: "Accuracy against confidence", createFigure: createCalibrationFigure },
  { title: "What followed the error", createFigure: createBehaviorFigure },
];
