import assert from "node:assert/strict";
import { resolveObjectURL } from "node:buffer";
import { test } from "node:test";
import { Run } from "../src/run.js";
import { sumCallTimes } from "../src/run-charts.js";
import { createCall, createEvent, createLog, createView } from "./helpers.js";

function createRun(events, startFields) {
  const run = new Run();
  run.readLog(createLog(events, startFields));
  return run;
}

test("Run.readLog returns only the new events", () => {
  const run = createRun([createCall()]);
  const newEvents = run.readLog(createLog([createCall(), createEvent("answered")]));
  assert.deepEqual(
    newEvents.map(({ kind, index }) => [kind, index]),
    [["answered", 3]],
  );
});

test("Run.readLog decodes URL-safe base64 images, and dispose frees them", async () => {
  const run = createRun([]);
  const { url } = run.images.get("image-1");
  assert.deepEqual([...(await resolveObjectURL(url).bytes())], [0xfb, 0xff]);
  run.dispose();
  assert.equal(resolveObjectURL(url), undefined);
});

test("Run.toJsonLines returns the log unchanged", () => {
  const events = [createCall(), createEvent("answered")];
  assert.equal(createRun(events).toJsonLines(), createLog(events));
});

test("Run.getState covers only the first events", () => {
  const run = createRun([
    createCall({ at: 1, replayed: true }),
    createCall({ at: 2 }),
    createEvent("finished", { at: 3 }),
  ]);
  const summarize = (state) => [
    state.modelCallCount,
    state.replayedCallCount,
    state.outputTokenCount,
    state.elapsedSeconds,
    state.endEvent?.answer,
  ];
  assert.deepEqual(summarize(run.getState(3)), [1, 1, 3, 1, undefined]);
  assert.deepEqual(summarize(run.getState()), [2, 1, 6, 3, "cat"]);
});

test("Run.changesCorrectness compares sequential answers only", () => {
  const answers = [
    { key: "A", place: "1" },
    { key: "B", place: "2" },
    { key: "B", place: "3" },
    { key: "A", place: "4.0.1" },
  ].map((fields) => createEvent("answered", fields));
  const run = createRun(answers, { expected_key: "B" });
  const changes = run.getState().answers.map((answer) => run.changesCorrectness(answer));
  assert.deepEqual(changes, [false, true, false, false]);
});

test("Run.findSourceImage matches a frame by time, and abstains among still images", () => {
  const frames = [createView({ time: 0 }), createView({ picture: "image-2", time: 1.5 })];
  assert.equal(createRun([], { views: frames }).findSourceImage({ time: 1.5 }), "image-2");
  assert.equal(createRun([]).findSourceImage({ time: null }), "image-1");
  const images = [createView(), createView({ picture: "image-2" })];
  assert.equal(createRun([], { views: images }).findSourceImage({ time: null }), undefined);
  assert.equal(createRun([], { views: images }).findSourceImage({ source: "image-2" }), "image-2");
});

test("sumCallTimes counts overlap once and excludes idle time", () => {
  const calls = [
    createCall({ started_at: 5, at: 7 }),
    createCall({ started_at: 5, at: 8 }),
    createEvent("tool", { request: { tool: "ocr" }, started_at: 10, at: 11 }),
  ];
  assert.deepEqual(sumCallTimes(calls), [
    { name: "answer", seconds: 3, callCount: 2 },
    { name: "ocr", seconds: 1, callCount: 1 },
  ]);
});
