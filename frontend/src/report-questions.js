// The table of a report that has every question, with each strategy's answer.
import { createElement, replaceContent } from "./dom.js";
import { formatCount } from "./format.js";
import { createScrollingTable } from "./report-tables.js";
import { createButton, getStatusClass, getStatusSymbol } from "./widgets.js";

const INITIAL_ROW_COUNT = 25;
const ROW_COUNT_INCREMENT = 100;
// The values are the tags that Python gives each question.
const FILTERS = [
  { value: "", label: "All questions" },
  { value: "corrected", label: "Mended" },
  { value: "regressed", label: "Broken" },
  { value: "incorrect", label: "Any wrong" },
  { value: "unanswered", label: "Failed or unparsed" },
];

function createAnswerCell(question, strategy, baseline, openRuns) {
  const run = question.runs[strategy];
  if (!run) return "";
  const text = run.error ? "failed" : (run.answer ?? "no answer");
  const annotation = run.error ?? run.behavior;
  const arms = [...new Set([baseline, strategy])].filter((name) => question.runs[name]);
  const openTraces = () => openRuns({ item: question.item, case: question.case, arms });
  return [
    run.is_correct !== null &&
      createElement(
        `span.sign.${getStatusClass(run.is_correct)}`,
        `${getStatusSymbol(run.is_correct)} `,
      ),
    openRuns ? createButton(text, openTraces, "button.link") : text,
    annotation && createElement("small.annotation", annotation),
  ];
}

/**
 * Create the table with its filter and search box.
 * @param {object[]} questions The report's questions.
 * @param {string} baseline The strategy whose run opens beside any other.
 * @param {?Function} openRuns Gets { item, case, arms } when an answer is clicked.
 */
export function createQuestionTable(questions, baseline, openRuns) {
  const strategies = [...new Set(questions.flatMap((question) => Object.keys(question.runs)))];
  const tableContainer = createElement("div");
  const filterSelect = createElement(
    "select",
    { "aria-label": "Which questions", onchange: () => renderRows() },
    FILTERS.map(({ value, label }) => createElement("option", { value }, label)),
  );
  const searchInput = createElement("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search the questions",
    oninput: () => renderRows(),
  });
  const isMatch = ({ tags, text, item }) =>
    (!filterSelect.value || tags.includes(filterSelect.value)) &&
    `${text} ${item}`.toLowerCase().includes(searchInput.value.toLowerCase());
  const createCells = (question) => [
    [
      createElement("span.asked", { dir: "auto" }, question.text),
      createElement("small", `${question.item} ${question.case}`),
    ],
    question.known,
    ...strategies.map((strategy) => createAnswerCell(question, strategy, baseline, openRuns)),
  ];
  function renderRows(maxRowCount = INITIAL_ROW_COUNT) {
    const matches = questions.filter(isMatch);
    const rows = matches.slice(0, maxRowCount).map(createCells);
    replaceContent(
      tableContainer,
      createScrollingTable(["Question", "Known", ...strategies], rows),
      createElement("p.aside", formatCount(matches.length, "row"), " "),
      matches.length > maxRowCount &&
        createButton("Show more", () => renderRows(maxRowCount + ROW_COUNT_INCREMENT)),
    );
  }
  renderRows();
  const hint = openRuns && createElement("span.aside", "Click an answer to open its trace.");
  return createElement(
    "div.section.questions",
    createElement("div.filters", createElement("h3", "Questions"), filterSelect, searchInput, hint),
    tableContainer,
  );
}
