// Builders for events, which have every field that Python serializes and the views read.
import { RunPanel } from "../src/run-panel.js";

export const MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>';
export const CONTEXT = {
  styles: "",
  maxSideByDetail: { low: 100, high: null },
  choiceLetters: "ABC",
  maxRuns: 2,
};

export const createView = (fields) => ({
  picture: "image-1",
  caption: "",
  time: null,
  box: null,
  ...fields,
});
export const createTextPart = (text, is_lead = false) => ({ type: "text", text, is_lead });
export const createResultItem = (fields) => ({ text: "", score: null, box: null, ...fields });

const EDITABLE = { place: "1", call: null, original: null };
const DEFAULTS_BY_KIND = {
  started: {
    question: { text: "Which animal?", choices: ["cat", "dog"] },
    strategy: "hgivr",
    model: "org/model",
    detail: "low",
    seed: 0,
    views: [createView()],
    duration: null,
    edits: {},
    expected_key: null,
  },
  picture: { picture: { id: "image-1", mime: "image/png", width: 400, height: 200, data: "-_8=" } },
  analyzed: { answer_type: "choice", is_guessed: false, target_objects: [], operation: null },
  described: EDITABLE,
  stepped: { ...EDITABLE, label: "Step", author: "model" },
  answered: { ...EDITABLE, text: "cat", key: "A", confidence: null, belief: {}, planted: false },
  tool: { place: "0", started_at: 0, replayed: false, findings: [], seconds: 0 },
  custom: { text: "", data: {} },
  finished: {
    status: "completed",
    answer: "cat",
    key: "A",
    confidence: null,
    stop_reason: "confirmed",
    concerns: [],
    error: null,
  },
};

export const createEvent = (kind, fields) => ({
  kind,
  span: 0,
  at: 0,
  ...DEFAULTS_BY_KIND[kind],
  ...fields,
});

export const createCall = ({ request, reply, ...fields } = {}) =>
  createEvent("called", {
    place: "0",
    model: "org/model",
    started_at: 0,
    replayed: false,
    request: {
      purpose: "answer",
      messages: [{ role: "user", parts: [createTextPart("Which animal?")] }],
      detail: "low",
      options: [],
      tools: [],
      json_schema: null,
      temperature: 0,
      seed: 0,
      ...request,
    },
    reply: {
      content: "cat",
      reasoning: "",
      tool_calls: [],
      tokens: [],
      scores: [],
      finish: "stop",
      seconds: 0,
      usage: { input_tokens: 10, cached_tokens: 0, output_tokens: 3, thinking_tokens: 0 },
      ...reply,
    },
    ...fields,
  });

/** Return the JSON Lines of a run that starts with `startFields` and one image. */
export function createLog(events, startFields) {
  const header = { format: "hgivr-trace", version: 2, title: "", notes: {} };
  const values = [header, createEvent("started", startFields), createEvent("picture"), ...events];
  return values.map((value) => `${JSON.stringify(value)}\n`).join("");
}

/** Return the element of a panel that shows `events`. */
export function renderRun(events, startFields) {
  const panel = new RunPanel(CONTEXT, () => {});
  panel.update({ log: createLog(events, startFields) });
  return panel.element;
}

export const getTexts = (root, selector) =>
  [...root.querySelectorAll(selector)].map((element) => element.textContent);

export function expandCards(root) {
  for (const face of root.querySelectorAll(".face")) face.click();
  return root;
}
