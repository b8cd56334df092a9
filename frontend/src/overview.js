// The summary of a run: its question, answer, cost, status and list of answers.
import { createElement } from "./dom.js";
import { formatCount, formatModelName, formatPercent, formatSeconds } from "./format.js";
import {
  createBadge,
  createBusyMessage,
  createErrorMessage,
  createStatusBadge,
  getStatusClass,
  getStatusSymbol,
} from "./widgets.js";

const formatCorrectness = (isCorrect) => (isCorrect ? "correct" : "wrong");

function createAnalysisLabel({ answer_type, is_guessed, target_objects, operation }) {
  const tooltipLines = [
    is_guessed && "The answer type was guessed from the wording.",
    target_objects.length > 0 && `Objects: ${target_objects.join(", ")}`,
    operation && `Operation: ${operation}`,
  ];
  const title = tooltipLines.filter(Boolean).join("\n") || null;
  const text = `· answer type: ${answer_type}${is_guessed ? " (guessed)" : ""}`;
  return createElement("span.analysis", { title }, text);
}

/** Create the question, and a line with the strategy, the model and the question's analysis. */
export function createHeading(run) {
  const { question, model, detail, seed } = run.startEvent;
  return [
    createElement("h2", { dir: "auto" }, question.text),
    createElement(
      "p.setup",
      createBadge(run.name, "good"),
      `${formatModelName(model)} · ${detail} detail · seed ${seed}`,
      run.analysisEvent && createAnalysisLabel(run.analysisEvent),
    ),
  ];
}

/** Create a "correct" or "wrong" badge. A failed run, or one with no known answer, gets null. */
export function createCorrectnessBadge(run, endEvent) {
  const isCorrect = endEvent.status === "failed" ? null : run.isCorrect(endEvent);
  return isCorrect === null ? null : createStatusBadge(isCorrect, formatCorrectness(isCorrect));
}

const createStatistic = (name, ...valueParts) =>
  createElement("div", createElement("dt", name), createElement("dd", ...valueParts));

function createStatistics(state, stateName) {
  const { endEvent, replayedCallCount } = state;
  const stopReason =
    endEvent?.status === "budget_exhausted"
      ? createBadge("budget exhausted", "warn")
      : endEvent?.stop_reason;
  return createElement(
    "dl.facts",
    endEvent?.confidence != null &&
      createStatistic(
        "Confidence",
        formatPercent(endEvent.confidence),
        endEvent.confidence_source && createElement("small", ` ${endEvent.confidence_source}`),
      ),
    endEvent ? createStatistic("Stopped", stopReason) : createStatistic("State", stateName),
    createStatistic(
      "Calls",
      String(state.modelCallCount),
      replayedCallCount > 0 && createElement("small", ` (${replayedCallCount} replayed)`),
    ),
    createStatistic("Tokens written", state.outputTokenCount.toLocaleString("en")),
    // While the run is in progress, the status line shows the elapsed time.
    stateName !== "running" && createStatistic("Time", formatSeconds(state.elapsedSeconds)),
  );
}

/** Create the answer and its cost. `stateName` is shown until `state` has an end event. */
export function createResult(run, state, stateName) {
  const { endEvent } = state;
  const latestAnswer = state.answers.findLast((answer) => answer.text !== null && !answer.planted);
  const answerText = endEvent ? (endEvent.answer ?? "No answer") : (latestAnswer?.text ?? "…");
  const concerns = endEvent?.concerns ?? [];
  return [
    createElement(
      endEvent ? "div.answer.final" : "div.answer",
      createElement("span.label", endEvent ? "Answer" : "Answer so far"),
      createElement(
        "p",
        { dir: "auto" },
        createElement("span.text", answerText),
        endEvent && createCorrectnessBadge(run, endEvent),
      ),
    ),
    createStatistics(state, stateName),
    concerns.length > 0 &&
      createElement(
        "details.concerns",
        createElement("summary", `${formatCount(concerns.length, "concern")} left`),
        createElement(
          "ul",
          concerns.map((concern) => createElement("li", concern)),
        ),
      ),
  ];
}

/** Create the line for a run's status, or return null if the run ended normally. */
export function createStatusLine({ state, label, share }, clockElement) {
  switch (state) {
    case "queued":
    case "running":
      return createBusyMessage(label, share, clockElement);
    case "failed":
      return createErrorMessage(label);
    case "stopped":
      return createElement("p.status", "Stopped. What happened so far is kept below.");
    case "truncated":
      return createElement("p.status", "This trace ends before its run did.");
    default:
      return null;
  }
}

/** Create the numbered answers, with a bracket from an answer to the one that confirms it. */
export function createAnswerList(run, { answers, confirmation }) {
  if (!answers.length) return null;
  const firstIndex = answers.findIndex(({ place }) => place === confirmation?.first);
  const secondIndex = answers.findIndex(({ place }) => place === confirmation?.second);
  const getBracketClass = (index) => {
    if (index === firstIndex) return "opens";
    if (index === secondIndex) return "closes";
    return index > firstIndex && index < secondIndex ? "between" : "";
  };
  const rows = answers.map((answer, index) => {
    const isCorrect = run.isCorrect(answer);
    return createElement(
      `li.${getBracketClass(index)}`,
      createElement("span.number", String(index + 1)),
      createElement("span.text", { dir: "auto" }, answer.text ?? "no answer"),
      answer.planted && createBadge("planted"),
      index === secondIndex && createBadge("confirms", "good"),
      isCorrect !== null &&
        createElement(
          `span.sign.${getStatusClass(isCorrect)}`,
          { title: formatCorrectness(isCorrect) },
          getStatusSymbol(isCorrect),
        ),
      answer.confidence !== null && createElement("span.value", formatPercent(answer.confidence)),
    );
  });
  return [createElement("h3", "Answer list"), createElement("ol.answers", rows)];
}
