// A table of several runs: their answers, their cost, and where each diverges from the first.
import { createElement } from "./dom.js";
import { formatModelName, formatPercent, formatSeconds, MISSING_VALUE } from "./format.js";
import { createImage } from "./images.js";
import { createCorrectnessBadge } from "./overview.js";
import { createBadge, createButton, createTable } from "./widgets.js";

const COMPARED_KINDS = new Set(["described", "stepped", "answered"]);
const COLUMN_NAMES = ["Run", "Answer", "Confidence", "Calls", "Tokens", "Time", "Differs at"];

const getComparedCards = (panel) =>
  [...panel.timeline.cards.values()].filter((card) => COMPARED_KINDS.has(card.event.kind));

/** Mark the first card of `panel` that differs from `referencePanel`, and return a link to it. */
function markFirstDifference(panel, referencePanel) {
  const referenceCards = getComparedCards(referencePanel);
  const card = getComparedCards(panel).find(({ event }, index) => {
    const referenceEvent = referenceCards[index]?.event;
    return event.kind !== referenceEvent?.kind || event.text !== referenceEvent.text;
  });
  if (!card) return "none";
  card.header.append(createBadge("first difference", "warn.departure"));
  const label = card.toggleButton.textContent;
  return createButton(label, () => panel.timeline.revealCard(card), "button.link");
}

function createCells(panel, referencePanel) {
  const { run } = panel;
  const { endEvent, modelCallCount, outputTokenCount, elapsedSeconds } = run.getState();
  return [
    [run.name, createElement("small", formatModelName(run.startEvent.model))],
    [
      createElement("b", endEvent ? (endEvent.answer ?? "No answer") : "…"),
      " ",
      endEvent && createCorrectnessBadge(run, endEvent),
    ],
    endEvent?.confidence == null ? MISSING_VALUE : formatPercent(endEvent.confidence),
    String(modelCallCount),
    String(outputTokenCount),
    formatSeconds(elapsedSeconds),
    panel === referencePanel ? "reference" : markFirstDifference(panel, referencePanel),
  ];
}

/** Create the table for `panels` and update their marks. A single panel gets null. */
export function createComparison(panels) {
  for (const panel of panels) panel.element.querySelector(".departure")?.remove();
  const startedPanels = panels.filter((panel) => panel.run.startEvent);
  if (panels.length < 2 || !startedPanels.length) return null;
  const [referencePanel] = startedPanels;
  const { run } = referencePanel;
  const rows = startedPanels.map((panel) => createCells(panel, referencePanel));
  return [createImage(run, run.startEvent.views[0]?.picture), createTable(COLUMN_NAMES, rows)];
}
