import assert from "node:assert/strict";
import { test } from "node:test";
import { createElement } from "../src/dom.js";
import { markNewWords, renderDiff } from "../src/text-diff.js";

const toHtml = (nodes) => createElement("p", nodes).innerHTML.trimEnd();

test("renderDiff marks replaced words", () => {
  assert.equal(
    toHtml(renderDiff("a red ball rolls", "a big blue ball rolls")),
    "a <del>red</del> <ins>big blue</ins> ball rolls",
  );
});

test("renderDiff ignores case and punctuation, and shows the new spelling", () => {
  assert.equal(toHtml(renderDiff("the cat sat", "The cat, sat.")), "The cat, sat.");
});

test("renderDiff separates a final deletion from the last word", () => {
  assert.equal(toHtml(renderDiff("a cat sleeps", "a cat")), "a cat <del>sleeps</del>");
});

test("renderDiff accepts an empty text", () => {
  assert.equal(toHtml(renderDiff("", "a cat")), "<ins>a cat</ins>");
  assert.equal(toHtml(renderDiff("a cat", "")), "<del>a cat</del>");
});

test("renderDiff finds one change in a long text", () => {
  const prefix = "word ".repeat(2000);
  const html = toHtml(renderDiff(`${prefix}cat`, `${prefix}dog`));
  assert.equal(html, `${prefix}<del>cat</del> <ins>dog</ins>`);
});

test("renderDiff replaces the whole text beyond the maximum edit length", () => {
  const oldText = `same${" cat".repeat(400)}`;
  const newText = `same${" dog".repeat(400)}`;
  assert.equal(toHtml(renderDiff(oldText, newText)), `<del>${oldText}</del> <ins>${newText}</ins>`);
});

test("markNewWords marks new long words and numbers only", () => {
  assert.equal(
    toHtml(markNewWords("A dog has 2 brown ears.", "Ears")),
    "A dog has <mark>2 brown</mark> ears.",
  );
});
