import assert from "node:assert/strict";
import { test } from "node:test";
import { formatChartLabel } from "../src/charts.js";
import { formatCount, formatCssLength, formatNumber, truncateText } from "../src/format.js";

test("formatCount pluralizes and groups digits", () => {
  const texts = [0, 1, 1200].map((count) => formatCount(count, "call"));
  assert.deepEqual(texts, ["0 calls", "1 call", "1,200 calls"]);
});

test("formatCssLength clamps the fraction", () => {
  assert.deepEqual([-1, 0.25, 2].map(formatCssLength), ["0%", "25%", "100%"]);
});

test("formatNumber pads decimals and adds a requested sign", () => {
  assert.equal(formatNumber(1200, 1), "1,200.0");
  assert.equal(formatNumber(0, 1, true), "+0.0");
  assert.equal(formatNumber(-3, 0, true), "-3");
});

test("truncateText does not split a surrogate pair", () => {
  assert.equal(truncateText("🐱🐱🐱🐱", 3), "🐱🐱…");
  assert.equal(truncateText("🐱🐱🐱", 3), "🐱🐱🐱");
});

test("formatChartLabel escapes the HTML that Plotly would parse", () => {
  assert.equal(formatChartLabel("<a href=x>&"), "&lt;a href=x&gt;&amp;");
});
