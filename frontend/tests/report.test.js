import assert from "node:assert/strict";
import { test } from "node:test";
import { createElement } from "../src/dom.js";
import { createQuestionTable } from "../src/report-questions.js";
import { renderCell } from "../src/report-tables.js";
import { getTexts, MARKUP } from "./helpers.js";

const toHtml = (cell) => createElement("td", renderCell(cell)).innerHTML;
const createQuestion = (text, tags, run) => ({
  item: "pets/1",
  case: "",
  text,
  known: "cat",
  tags,
  runs: { direct: { answer: "cat", is_correct: true, error: null, behavior: null, ...run } },
});

test("renderCell formats a number with its interval", () => {
  const cell = { type: "number", value: 12, decimals: 1, interval: [-3, 20], is_signed: true };
  assert.equal(toHtml(cell), "<b>+12.0</b> <small>-3 to +20</small>");
});

test("renderCell does not parse a text that resembles a number or a verdict", () => {
  assert.deepEqual(["12 (3 to 20)", "better"].map(toHtml), ["12 (3 to 20)", "better"]);
});

test("renderCell colors a verdict by its code", () => {
  const cell = { type: "verdict", code: "worse", label: "any label" };
  assert.equal(toHtml(cell), '<span class="chip bad">any label</span>');
});

test("renderCell formats a ratio and a missing value", () => {
  assert.deepEqual([{ type: "ratio", count: 0, total: 4 }, null].map(toHtml), ["0 of 4", "–"]);
});

test("createQuestionTable filters by tag", () => {
  const questions = [createQuestion("First?", []), createQuestion("Second?", ["regressed"])];
  const table = createQuestionTable(questions, "direct");
  assert.deepEqual(getTexts(table, ".asked"), ["First?", "Second?"]);
  table.querySelector('[value="regressed"]').setAttribute("selected", "");
  table.querySelector("select").dispatchEvent(new Event("change"));
  assert.deepEqual(getTexts(table, ".asked"), ["Second?"]);
});

test("createQuestionTable shows a failed run's error as text, with no result symbol", () => {
  const run = { answer: null, is_correct: null, error: MARKUP };
  const table = createQuestionTable([createQuestion(MARKUP, [], run)], "direct");
  assert.deepEqual(getTexts(table, ".asked, .sign, .annotation"), [MARKUP, MARKUP]);
});
