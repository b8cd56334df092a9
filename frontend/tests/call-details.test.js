import assert from "node:assert/strict";
import { test } from "node:test";
import {
  createCall,
  createTextPart,
  createView,
  expandCards,
  getTexts,
  renderRun,
} from "./helpers.js";

const IMAGE_PART = { type: "image", image: createView() };
const TOOL_CALL = { type: "tool_call", id: "c1", name: "ocr", arguments: {} };

const renderCall = (fields) => expandCards(renderRun([createCall(fields)])).querySelector(".call");

test("call details show every message and part in order", () => {
  const messages = [
    { role: "system", parts: [createTextPart("Be brief.")] },
    { role: "user", parts: [IMAGE_PART, createTextPart("Read "), createTextPart("it.")] },
    { role: "assistant", parts: [TOOL_CALL] },
    { role: "tool", parts: [{ type: "tool_result", call_id: "c1", text: "STOP" }] },
    { role: "assistant", parts: [createTextPart("A sign. "), createTextPart("It says", true)] },
  ];
  const reply = { content: " stop.", reasoning: "The tool read it." };
  const details = renderCall({ request: { messages }, reply });
  assert.deepEqual(getTexts(details, "h4, pre, figcaption"), [
    ...["System", "Be brief."],
    ...["User", " 100 × 50", "Read it."],
    ...["Assistant", "Call c1 to the tool ocr", "{}"],
    ...["Tool", "Result of call c1", "STOP"],
    ...["Reasoning", "The tool read it."],
    ...["Response", "A sign. It says stop."],
  ]);
  assert.deepEqual(getTexts(details, ".prefill"), ["A sign. It says"]);
});

test("call details show the call's model, start time and tool calls", () => {
  const reply = { content: "", tool_calls: [TOOL_CALL] };
  const details = renderCall({ model: "org/verifier", started_at: 2.5, reply });
  assert.match(details.querySelector("p.aside").textContent, /^org\/verifier · started at 2.5 s/);
  assert.deepEqual(getTexts(details, "h4"), ["User", "Response", "Call c1 to the tool ocr"]);
});

test("call details keep the image's size at a detail level with no maximum", () => {
  const request = { detail: "high", messages: [{ role: "user", parts: [IMAGE_PART] }] };
  assert.deepEqual(getTexts(renderCall({ request }), "figcaption"), [" 400 × 200"]);
});

test("call details show the recorded probability of each option token", () => {
  const scores = [[Math.log(0.6)], [Math.log(0.2), Math.log(0.5)]];
  const details = renderCall({ request: { options: ["cat", "big dog"] }, reply: { scores } });
  assert.deepEqual(getTexts(details, ".bar .value"), ["60%", "20%, 50%"]);
  assert.deepEqual(getTexts(details, ".chosen .name"), ["cat"]);
});
