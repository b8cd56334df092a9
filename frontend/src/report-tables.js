// The tables of a report. hgivr_core/evaluation/reports/cells.py defines the types of cell.
import { createElement } from "./dom.js";
import { formatNumber, MISSING_VALUE } from "./format.js";
import { createBadge, createTable } from "./widgets.js";

const VERDICT_CLASSES = { better: "good", worse: "bad", inconclusive: "" };

function renderNumber({ value, decimals, interval, is_signed }) {
  const text = formatNumber(value, decimals, is_signed);
  if (!interval) return text;
  const [low, high] = interval.map((bound) => formatNumber(bound, 0, is_signed));
  return [createElement("b", text), " ", createElement("small", `${low} to ${high}`)];
}

/** Return the content for `cell`: null, a string, or an object with a `type`. */
export function renderCell(cell) {
  if (cell === null) return MISSING_VALUE;
  if (typeof cell === "string") return cell;
  if (cell.type === "verdict") return createBadge(cell.label, VERDICT_CLASSES[cell.code]);
  return cell.type === "ratio" ? `${cell.count} of ${cell.total}` : renderNumber(cell);
}

export const createScrollingTable = (columnNames, rows) =>
  createElement("div.table-container", createTable(columnNames, rows));

/** Create a collapsible section for a table whose `rows` map column names to cells. */
export function createTableSection({ title, note, rows }, isOpen) {
  const columnNames = Object.keys(rows[0]);
  const cells = rows.map((row) => columnNames.map((name) => renderCell(row[name])));
  return createElement(
    "details.section",
    { open: isOpen ? "" : null },
    createElement("summary", createElement("h3", title)),
    createScrollingTable(columnNames, cells),
    note && createElement("p.aside", note),
  );
}
