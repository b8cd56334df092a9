// Small elements that several views share.
import { createElement } from "./dom.js";
import { formatCssLength, formatValue, MISSING_VALUE } from "./format.js";

/** Return the CSS class for a result that is true, false or null (unknown). */
export function getStatusClass(isSuccess) {
  if (isSuccess === null) return "neutral";
  return isSuccess ? "good" : "bad";
}

/** Return the symbol for a result that is true, false or null (unknown). */
export function getStatusSymbol(isSuccess) {
  if (isSuccess === null) return MISSING_VALUE;
  return isSuccess ? "✓" : "✕";
}

export const createBadge = (text, className = "") => createElement(`span.chip.${className}`, text);

export const createStatusBadge = (isSuccess, text) =>
  createBadge(`${getStatusSymbol(isSuccess)} ${text}`, getStatusClass(isSuccess));

export const createButton = (label, onclick, selector = "button", attributes = {}) =>
  createElement(selector, { type: "button", onclick, ...attributes }, label);

export const createErrorMessage = (message) =>
  createElement("p.status.failed", { role: "alert" }, message);

/** Create a status line. `fraction` is the completed part, or null if that is unknown. */
export const createBusyMessage = (label, fraction = null, clockElement = null) =>
  createElement(
    "p.status.busy",
    { role: "status" },
    label,
    fraction !== null && createMeter(fraction),
    clockElement,
  );

/** Create a bar that is filled to `fraction`, with a mark at `threshold` if that is given. */
export function createMeter(fraction, className = "", threshold = null) {
  return createElement(
    `span.meter.${className}`,
    createElement("span.meter-fill", { style: { width: formatCssLength(fraction) } }),
    threshold !== null &&
      createElement("span.meter-threshold", { style: { left: formatCssLength(threshold) } }),
  );
}

/** Create a bar chart from rows of { name, fractions, valueText, isChosen }: a meter per fraction. */
export function createBarChart(rows) {
  const createRow = ({ name, fractions, valueText, isChosen }) =>
    createElement(
      `div.bar.${isChosen ? "chosen" : ""}`,
      createElement("span.name", { title: name }, name),
      createElement(
        "span.meters",
        fractions.map((fraction) => createMeter(fraction, isChosen ? "" : "neutral")),
      ),
      createElement("span.value", valueText),
    );
  return createElement("div.bars", rows.map(createRow));
}

/** Create a list of the names and JSON values of `fields`, or return null if it has none. */
export function createFieldList(fields, formatText = (text) => text) {
  const rows = Object.entries(fields).map(([name, value]) => [
    createElement("dt", name),
    createElement("dd", { dir: "auto" }, formatText(formatValue(value))),
  ]);
  return rows.length ? createElement("dl.fields", rows) : null;
}

/** Create a table whose first cell in each row is that row's heading. */
export function createTable(columnNames, rows) {
  const headings = columnNames.map((name) => createElement("th", { scope: "col" }, name));
  const createCell = (content, index) =>
    index === 0
      ? createElement("th", { scope: "row" }, content)
      : createElement("td", { "data-name": columnNames[index] }, content);
  return createElement(
    "table",
    createElement("thead", createElement("tr", headings)),
    createElement(
      "tbody",
      rows.map((cells) => createElement("tr", cells.map(createCell))),
    ),
  );
}
