// The card for each kind of event. A renderer returns { label, badges, body, className }.
import { createElement } from "./dom.js";
import { formatPercent, formatScore, formatSeconds, truncateText } from "./format.js";
import {
  createImage,
  createThumbnails,
  createTimeAxis,
  formatToolResult,
  getOverlay,
} from "./images.js";
import { joinTextParts, splitPrefill } from "./messages.js";
import { isVerificationPassed } from "./run.js";
import { markNewWords, renderDiff } from "./text-diff.js";
import {
  createBadge,
  createBarChart,
  createFieldList,
  createMeter,
  createStatusBadge,
  getStatusClass,
  getStatusSymbol,
} from "./widgets.js";

// A tool that is not listed here is labelled with its own name.
const TOOL_LABELS = new Map([
  ["ocr", "OCR"],
  ["detect", "Detector"],
  ["calculate", "Calculator"],
  ["retrieve", "Retrieval"],
]);
const AUTHOR_LABELS = { given: "given", engine: "from a tool" };
const FINAL_DECISION_CODES = new Set(["answer", "trust_reasoning", "keep_plain_answer"]);
const INJECTED_FAULT_CODES = new Set(["region_fault", "tool_fault"]);
const MAX_TOOL_RESULTS = 24;
const MAX_BELIEF_BARS = 5;
const MAX_PREVIEW_LENGTH = 140;

const createParagraph = (...parts) => createElement("p.prose", { dir: "auto" }, ...parts);
const createEditedBadge = (event) => event.original !== null && createBadge("edited", "warn");
const renderText = ({ original, text }) => (original ? renderDiff(original, text) : text);
const truncatePreview = (text) => truncateText(text, MAX_PREVIEW_LENGTH);

function renderDescription(event) {
  const isRepeated = event.previous && event.original === null;
  return {
    label: event.previous ? "Description, again" : "Description",
    badges: [
      createEditedBadge(event),
      isRepeated && createElement("mark.key", "new since the last description"),
    ],
    body: createParagraph(
      isRepeated ? markNewWords(event.text, event.previous.text) : renderText(event),
    ),
  };
}

function renderReasoning(event) {
  const authorLabel = AUTHOR_LABELS[event.author];
  return {
    label: event.label,
    badges: [authorLabel && createBadge(authorLabel), createEditedBadge(event)],
    body: createParagraph(renderText(event)),
  };
}

function renderAnswer(event, run) {
  const entries = Object.entries(event.belief);
  const topEntries = entries.toSorted((a, b) => b[1] - a[1]).slice(0, MAX_BELIEF_BARS);
  const rows = entries
    .filter((entry) => entry[0] === event.text || topEntries.includes(entry))
    .map(([name, probability]) => ({
      name,
      fractions: [probability],
      valueText: formatPercent(probability),
      isChosen: name === event.text,
    }));
  const confidence =
    !rows.length &&
    event.confidence !== null &&
    createElement("span.aside", formatPercent(event.confidence));
  const isCorrect = run.isCorrect(event);
  return {
    label: event.planted ? "Planted answer" : "Answer",
    badges: [
      createEditedBadge(event),
      run.changesCorrectness(event) &&
        createStatusBadge(isCorrect, isCorrect ? "mended" : "broken"),
    ],
    body: [
      createElement("p.answer-text", { dir: "auto" }, event.text ?? "No answer", confidence),
      rows.length > 0 && createBarChart(rows),
    ],
  };
}

function renderConfirmation() {
  return {
    label: "Confirmed",
    className: "good",
    body: createParagraph("It repeats an earlier answer, so the run stops."),
  };
}

function renderVote(event) {
  const totalVotes = Object.values(event.tally).reduce((sum, votes) => sum + votes, 0) || 1;
  const rows = Object.entries(event.tally).map(([name, votes]) => ({
    name,
    fractions: [votes / totalVotes],
    valueText: String(Number(votes.toFixed(2))),
    isChosen: name === event.winner,
  }));
  const body = rows.length ? createBarChart(rows) : createParagraph("No chain gave an answer.");
  return { label: event.rule, body };
}

function renderScores(event) {
  const rows = event.candidates.map(({ kept, answer, text, score }) =>
    createElement(
      kept ? "li.kept" : "li.dropped",
      createElement("span.sign", getStatusSymbol(kept)),
      createElement("span.text", answer !== null && createElement("b", `${answer} `), text),
      createElement("span.value", formatScore(score)),
    ),
  );
  return { label: `Scored by ${event.by}`, body: createElement("ol.candidates", rows) };
}

function renderPlan(event) {
  const rows = event.subgoals.map(({ action, goal }) =>
    createElement("li", createBadge(action), goal),
  );
  return { label: "Subgoals", body: createElement("ol.plan", rows) };
}

function renderToolCall(event, run) {
  const { request, findings } = event;
  const { imageId, boxes } = getOverlay(run, event);
  const omittedCount = findings.length - MAX_TOOL_RESULTS;
  const results = createElement(
    "div.findings",
    findings
      .slice(0, MAX_TOOL_RESULTS)
      .map((item) => createBadge(formatToolResult(request.tool, item))),
    omittedCount > 0 && createElement("span.aside", `and ${omittedCount} more`),
    !findings.length && createElement("span.aside", "No results."),
  );
  return {
    label: TOOL_LABELS.get(request.tool) ?? request.tool,
    badges: createElement("span.aside", event.replayed ? "replayed" : formatSeconds(event.seconds)),
    body: [
      createFieldList(request.arguments, truncatePreview),
      createElement("div.image-row", boxes.length > 0 && createImage(run, imageId, boxes), results),
    ],
  };
}

function renderZoom(event, run) {
  const { imageId, boxes } = getOverlay(run, event);
  return {
    label: "Zoom",
    body: createElement(
      "div.image-row",
      event.rivals.length > 0 && createImage(run, imageId, boxes),
      createImage(run, event.view.picture),
      createParagraph(event.reason),
    ),
  };
}

function renderDecision({ code, action, reason, confidence, threshold }) {
  const meterClass = FINAL_DECISION_CODES.has(code) ? "good" : "neutral";
  return {
    label: "Decision",
    body: [
      createParagraph(createElement("b", `${action}. `), reason),
      confidence !== null &&
        threshold !== null &&
        createElement(
          "div.gauge",
          createMeter(confidence, meterClass, threshold),
          `${formatPercent(confidence)} sure, stops at ${formatPercent(threshold)}`,
        ),
    ],
  };
}

function createVerdictRow({ passed, source, evidence, raw }) {
  const title = passed === null ? "abstains" : null;
  return createElement(
    `li.${getStatusClass(passed)}`,
    createElement("span.sign", { title }, getStatusSymbol(passed)),
    createElement("span.source", source),
    createElement("span.text", evidence || (passed === null ? "Abstains." : "")),
    createElement("span.value", raw === null ? "" : formatScore(raw)),
  );
}

function renderVerification(event) {
  const isPassed = isVerificationPassed(event);
  const resultText = `${isPassed ? "passes" : "fails"} at ${formatScore(event.score)}`;
  return {
    label: "Verification",
    className: isPassed === false ? "bad" : "",
    badges: createStatusBadge(isPassed, isPassed === null ? "unverified" : resultText),
    body: [
      isPassed !== null &&
        createElement(
          "div.gauge",
          createMeter(event.score, getStatusClass(isPassed), event.threshold),
          `needs ${event.threshold}`,
        ),
      createElement("ul.verdicts", event.verdicts.map(createVerdictRow)),
    ],
  };
}

function renderRevision(event) {
  return {
    label: event.accepted ? "Revision" : "Revision rejected",
    badges: !event.accepted && createBadge("it changes too much"),
    body: [
      createParagraph(renderDiff(event.before, event.after)),
      createElement("p.aside", `Because: ${event.feedback}`),
    ],
  };
}

function renderCheck(event, run) {
  const { window, holds, support } = event;
  const resultText = holds ? "holds" : "does not hold";
  const supportText = support === null ? "" : `; support ${formatPercent(support)}`;
  return {
    label: window ? `Check ${window[0].toFixed(1)} to ${formatSeconds(window[1])}` : "Check",
    className: holds === false ? "bad" : "",
    badges: createStatusBadge(holds, holds === null ? "undecided" : resultText),
    body: [
      createThumbnails(run, event.views),
      run.isVideo && createTimeAxis(run, event),
      event.seen && createParagraph(createElement("b", "Seen instead: "), event.seen),
      createElement("p.aside", `Why: ${event.trigger}${supportText}.`),
    ],
  };
}

function renderFold(event) {
  const isReplacement = event.mode === "replace";
  const steps = event.replaced.map((text) =>
    createElement("li", isReplacement ? createElement("del", text) : text),
  );
  return {
    label: `Fold after a ${event.reason}`,
    badges: createBadge(isReplacement ? "replaces the history" : "appended to the history"),
    body: [
      createElement("ul.folded", steps),
      createElement("p.summary", { dir: "auto" }, event.summary),
    ],
  };
}

function renderNotice({ topic, code, text }) {
  return {
    label: topic,
    className: "minor",
    badges: [
      INJECTED_FAULT_CODES.has(code) && createBadge("injected", "warn"),
      createElement("span.aside", text),
    ],
  };
}

function renderCustomEvent({ name, text, data }) {
  return {
    label: name,
    body: [text && createParagraph(text), createFieldList(data, truncatePreview)],
  };
}

// A call keeps a card only if no later event results from it, such as a probe that passed.
function renderModelCall({ request, reply }) {
  const { conversation, prefillParts } = splitPrefill(request);
  const prompt = joinTextParts(conversation.findLast(({ role }) => role === "user")?.parts ?? []);
  const question = prompt.split("\n").findLast((line) => line.endsWith("?")) ?? "";
  const lead = joinTextParts(prefillParts.filter((part) => part.is_lead));
  const toolCalls = reply.tool_calls.map(({ name }) => `${name}(…)`);
  const response = [lead + reply.content, ...toolCalls].join(" ").trim();
  const preview = `${truncatePreview(question)} → ${truncatePreview(response)}`;
  return {
    label: request.purpose,
    className: "minor",
    badges: createElement("span.aside", { dir: "auto" }, preview),
  };
}

/** The card renderer by event kind. Other kinds have no card, and so no step in a replay. */
export const CARD_RENDERERS = new Map([
  ["described", renderDescription],
  ["stepped", renderReasoning],
  ["answered", renderAnswer],
  ["confirmed", renderConfirmation],
  ["voted", renderVote],
  ["scored", renderScores],
  ["planned", renderPlan],
  ["tool", renderToolCall],
  ["zoomed", renderZoom],
  ["decided", renderDecision],
  ["verified", renderVerification],
  ["revised", renderRevision],
  ["checked", renderCheck],
  ["folded", renderFold],
  ["noted", renderNotice],
  ["custom", renderCustomEvent],
  ["called", renderModelCall],
]);
