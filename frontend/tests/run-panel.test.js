import assert from "node:assert/strict";
import { test } from "node:test";
import { RunPanel } from "../src/run-panel.js";
import { CONTEXT, createCall, createEvent, createLog, getTexts, renderRun } from "./helpers.js";

const SPAN_EVENTS = [
  createEvent("analyzed"),
  createEvent("span", { id: 1, title: "Round 1", at: 1 }),
  createCall({ span: 1, reply: { reasoning: "It has whiskers." } }),
  createEvent("described", { span: 1, call: "0", text: "A pet." }),
  createEvent("span_end", { id: 1, at: 3.5 }),
  createEvent("answered", { place: "2" }),
  createEvent("finished"),
];

const countVisible = (root, selector) =>
  [...root.querySelectorAll(selector)].filter((element) => !element.hidden).length;

test("RunPanel shows a span's duration only if the span has an end event", () => {
  assert.deepEqual(getTexts(renderRun(SPAN_EVENTS), ".duration"), ["2.5 s"]);
  const root = renderRun(SPAN_EVENTS.filter(({ kind }) => kind !== "span_end"));
  assert.deepEqual(getTexts(root, ".span > h3"), ["Round 1"]);
});

test("RunPanel replays one card per step", () => {
  const root = renderRun(SPAN_EVENTS);
  const states = [1, 2, 3].map(() => {
    root.querySelector('[aria-label="Step back"]').click();
    return [countVisible(root, ".card"), countVisible(root, ".duration")];
  });
  assert.deepEqual(states, [
    [2, 1],
    [1, 0],
    [0, 0],
  ]);
});

test("RunPanel adds a later analysis to the heading, not as a card", () => {
  const panel = new RunPanel(CONTEXT, () => {});
  panel.update({ log: createLog([]) });
  panel.update({ log: createLog([createEvent("analyzed", { is_guessed: true })]) });
  assert.deepEqual(getTexts(panel.element, ".analysis"), ["· answer type: choice (guessed)"]);
  assert.equal(panel.timeline.cards.size, 0);
});

test("RunPanel shows a failed run's error and no correctness", () => {
  const fields = { status: "failed", answer: null, key: null, error: "Out of memory." };
  const root = renderRun([createEvent("finished", fields)], { expected_key: "A" });
  assert.deepEqual(getTexts(root, ".status.failed"), ["Out of memory."]);
  assert.deepEqual(getTexts(root, ".answer .chip"), []);
});

test("RunPanel marks an exhausted budget from the status", () => {
  const root = renderRun([createEvent("finished", { status: "budget_exhausted" })]);
  assert.deepEqual(getTexts(root, ".facts .chip"), ["budget exhausted"]);
});

test("RunPanel searches the reasoning of a card's calls", () => {
  const root = renderRun(SPAN_EVENTS);
  const input = root.querySelector(".search input");
  input.value = "Whiskers";
  input.dispatchEvent(new Event("input"));
  assert.deepEqual(getTexts(root, ".card:not(.unmatched) .prose, output"), ["1 step", "A pet."]);
});
