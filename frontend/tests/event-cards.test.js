import assert from "node:assert/strict";
import { test } from "node:test";
import { CARD_RENDERERS } from "../src/event-cards.js";
import {
  createCall,
  createEvent,
  createResultItem,
  createTextPart,
  createView,
  expandCards,
  getTexts,
  MARKUP,
  renderRun,
} from "./helpers.js";

// An object with these keys would set an attribute if it were passed to createElement.
const JSON_WITH_MARKUP = { [MARKUP]: MARKUP, nested: { injected: "true" } };
const MARKUP_FIELDS_BY_KIND = {
  described: { text: MARKUP },
  stepped: { text: MARKUP, label: MARKUP, original: `${MARKUP} before` },
  answered: { text: MARKUP, rule: MARKUP, belief: { [MARKUP]: 1 } },
  voted: { tally: { [MARKUP]: 2 }, winner: MARKUP, rule: MARKUP },
  scored: {
    by: MARKUP,
    depth: null,
    candidates: [{ text: MARKUP, answer: MARKUP, score: 1, kept: true }],
  },
  planned: { subgoals: [{ action: "infer", goal: MARKUP }] },
  tool: {
    request: { tool: MARKUP, picture: "image-1", arguments: JSON_WITH_MARKUP },
    findings: [createResultItem({ text: MARKUP, box: [0, 0, 1, 1] })],
  },
  zoomed: { view: createView(), reason: MARKUP, rivals: [] },
  decided: { action: MARKUP, reason: MARKUP, confidence: null, threshold: null },
  verified: {
    text: MARKUP,
    score: 0,
    threshold: 0.5,
    verdicts: [{ source: MARKUP, passed: false, raw: null, evidence: MARKUP }],
  },
  revised: { before: "old", after: MARKUP, feedback: MARKUP, accepted: true },
  checked: { trigger: MARKUP, seen: MARKUP, views: [], holds: false, support: null },
  folded: { mode: "replace", reason: MARKUP, replaced: [MARKUP], summary: MARKUP },
  noted: { topic: "fallback", text: MARKUP },
  custom: { name: MARKUP, text: MARKUP, data: JSON_WITH_MARKUP },
  called: createCall({
    model: MARKUP,
    request: { purpose: MARKUP, messages: [{ role: "user", parts: [createTextPart(MARKUP)] }] },
    reply: {
      content: MARKUP,
      reasoning: MARKUP,
      tool_calls: [{ id: MARKUP, name: MARKUP, arguments: JSON_WITH_MARKUP }],
    },
  }),
};

// A confirmation's card has only constant text.
for (const kind of CARD_RENDERERS.keys().filter((kind) => kind !== "confirmed")) {
  test(`the ${kind} card keeps markup as text`, () => {
    const root = expandCards(renderRun([createEvent(kind, MARKUP_FIELDS_BY_KIND[kind])]));
    assert.ok(root.querySelector(`.card.${kind}`).textContent.includes(MARKUP));
    assert.equal(root.querySelectorAll("[onerror], [injected]").length, 0);
  });
}

test("the tool card shows an unknown tool's name, arguments and unscored boxes", () => {
  const request = { tool: "segment", picture: "image-1", arguments: { name: "cat", limit: 2 } };
  const findings = [createResultItem({ text: "mask", box: [0, 0, 0.5, 0.5] })];
  const card = renderRun([createEvent("tool", { request, findings })]).querySelector(".card");
  assert.deepEqual(getTexts(card, ".label"), ["segment"]);
  assert.deepEqual(getTexts(card, ".fields > *"), ["name", "cat", "limit", "2"]);
  assert.deepEqual(getTexts(card, ".findings .chip, .box"), ["mask", "mask"]);
});

test("the tool card draws no box for a score near 0", () => {
  const request = { tool: "detect", picture: "image-1", arguments: {} };
  const findings = [0.9, 0.01].map((score) => ({ text: "cat", score, box: [0, 0, 1, 1] }));
  const card = renderRun([createEvent("tool", { request, findings })]).querySelector(".card");
  assert.deepEqual(getTexts(card, ".box"), ["cat 0.90"]);
  assert.deepEqual(getTexts(card, ".chip"), ["cat 0.90", "cat 0.01"]);
});

test("the custom card shows its name, text and data", () => {
  const fields = { name: "Debate", text: "Round 1", data: { votes: [1, 0], done: false } };
  assert.deepEqual(
    getTexts(renderRun([createEvent("custom", fields)]), ".card :is(.label, p, dd)"),
    ["Debate", "Round 1", "[1,0]", "false"],
  );
});

test("the decision card takes its color from the code", () => {
  const events = ["gather_evidence", "answer"].map((code) =>
    createEvent("decided", { code, action: "Act", reason: "", confidence: 0.5, threshold: 0.5 }),
  );
  const meters = [...renderRun(events).querySelectorAll(".meter")];
  assert.deepEqual(
    meters.map((meter) => meter.className),
    ["meter neutral", "meter good"],
  );
});

test("the verification card distinguishes passed, failed and unverified", () => {
  const events = [0.5, 0.4, null].map((score) =>
    createEvent("verified", { score, threshold: 0.5, verdicts: [] }),
  );
  assert.deepEqual(getTexts(renderRun(events), ".card .chip"), [
    "✓ passes at 0.50",
    "✕ fails at 0.40",
    "– unverified",
  ]);
});
