// The charts of one run: belief by answer, verification scores, and time by type of call.
import { COLORS, formatChartLabel, MARKER_SYMBOLS, REFERENCE_LINE } from "./charts.js";
import { formatCount } from "./format.js";
import { isVerificationPassed } from "./run.js";

const MAX_POINTS = 200;
const PROBABILITY_AXIS = { range: [-0.06, 1.06], dtick: 0.5, zeroline: false };

const getOrdinals = (items) => items.map((_, index) => index + 1);
const createOrdinalAxis = (items) => ({ dtick: Math.ceil(items.length / 10), showgrid: false });

function createBeliefFigure(state) {
  const beliefs = state.answers
    .map((answer) => answer.belief)
    .filter((belief) => Object.keys(belief).length)
    .slice(0, MAX_POINTS);
  if (beliefs.length < 2) return null;
  const getPeak = (choice) => Math.max(...beliefs.map((belief) => belief[choice] ?? 0));
  const choices = Object.keys(beliefs[0]).sort((a, b) => getPeak(b) - getPeak(a));
  const data = choices.slice(0, COLORS.length).map((choice, index) => ({
    name: formatChartLabel(choice),
    x: getOrdinals(beliefs),
    y: beliefs.map((belief) => belief[choice]),
    mode: "lines+markers",
    marker: { color: COLORS[index], symbol: MARKER_SYMBOLS[index], size: 8 },
  }));
  return {
    data,
    height: 180,
    showlegend: true,
    legend: { orientation: "h", y: -0.2, yanchor: "top" },
    xaxis: createOrdinalAxis(beliefs),
    yaxis: { ...PROBABILITY_AXIS, tickformat: ".0%" },
  };
}

function createScoreFigure(state) {
  const events = state.verifications.filter(({ score }) => score !== null).slice(0, MAX_POINTS);
  if (!events.length) return null;
  const { threshold } = events[0];
  const results = events.map(isVerificationPassed);
  const marker = {
    color: results.map((isPassed) => (isPassed ? COLORS[0] : COLORS[1])),
    symbol: results.map((isPassed) => (isPassed ? "circle" : "x")),
    size: 10,
  };
  const scores = events.map(({ score }) => score);
  const thresholdLine = { type: "line", xref: "paper", x0: 0, x1: 1, y0: threshold, y1: threshold };
  return {
    data: [{ x: getOrdinals(events), y: scores, mode: "markers", marker, hoverinfo: "y" }],
    height: 130,
    shapes: [{ ...thresholdLine, line: REFERENCE_LINE }],
    xaxis: createOrdinalAxis(events),
    yaxis: PROBABILITY_AXIS,
  };
}

/**
 * Return { name, seconds, callCount } for each purpose or tool among `calls`.
 * The calls of a batch overlap, and the overlap counts once, for the call that ended first.
 */
export function sumCallTimes(calls) {
  const totalsByName = new Map();
  let previousEndTime = 0;
  for (const { kind, request, started_at, at } of calls) {
    const name = kind === "tool" ? request.tool : request.purpose;
    const total = totalsByName.get(name) ?? { name, seconds: 0, callCount: 0 };
    total.seconds += at - Math.max(started_at, previousEndTime);
    total.callCount += 1;
    totalsByName.set(name, total);
    previousEndTime = at;
  }
  return [...totalsByName.values()];
}

function createTimeFigure(state) {
  if (!state.endEvent || !state.calls.length) return null;
  const totals = sumCallTimes(state.calls).reverse();
  const bars = {
    type: "bar",
    orientation: "h",
    y: totals.map(({ name }) => `${formatChartLabel(name)} `),
    x: totals.map(({ seconds }) => seconds),
    hovertext: totals.map(
      ({ seconds, callCount }) => `${seconds.toFixed(2)} s in ${formatCount(callCount, "call")}`,
    ),
    hoverinfo: "text",
    marker: { color: COLORS[0] },
  };
  return {
    data: [bars],
    height: 34 + 22 * totals.length,
    bargap: 0.45,
    xaxis: { ticksuffix: " s", zeroline: false },
  };
}

export const RUN_CHARTS = [
  { title: "Belief at each answer", createFigure: createBeliefFigure },
  { title: "Scores against the threshold", createFigure: createScoreFigure },
  { title: "Where the time went", createFigure: createTimeFigure },
];
