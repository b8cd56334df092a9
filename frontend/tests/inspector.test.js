import assert from "node:assert/strict";
import { test } from "node:test";
import { Inspector } from "../src/inspector.js";
import { CONTEXT, createEvent, createLog, getTexts } from "./helpers.js";

function createInspector() {
  const host = document.createElement("div");
  return { inspector: new Inspector(host, CONTEXT), root: host.shadowRoot };
}

const createRunState = (answer) => ({
  log: createLog([createEvent("answered", { text: answer }), createEvent("finished", { answer })]),
});

test("Inspector keeps the reference run when it exceeds maxRuns", () => {
  const { inspector, root } = createInspector();
  for (const id of ["cat", "dog", "bird"]) {
    inspector.show({ id, beside: true, runs: [createRunState(id)] });
  }
  assert.deepEqual(getTexts(root, ".comparison tbody b"), ["cat", "bird"]);
  assert.deepEqual(getTexts(root, ".departure"), ["first difference"]);
});

test("Inspector ignores states and failures after a cancellation", () => {
  const { inspector, root } = createInspector();
  const status = { state: "running", label: "Working" };
  inspector.show({ id: "a", runs: [{ log: createLog([]), status }] });
  inspector.cancel();
  inspector.show({ id: "a", runs: [createRunState("cat")] });
  inspector.showRequestFailure();
  assert.deepEqual(getTexts(root, ".status"), ["Stopped. What happened so far is kept below."]);
});
