// The expanded part of a card: the calls behind the event, and forms to edit it or annotate it.
import {
  createCallDetails,
  createJsonBlock,
  createSection,
  createTextBlock,
} from "./call-details.js";
import { createElement, replaceContent } from "./dom.js";
import { createButton } from "./widgets.js";

function createForm(fields, submitLabel, onSubmit) {
  const onsubmit = (submitEvent) => {
    submitEvent.preventDefault();
    onSubmit();
  };
  const submitButton = createElement("button.primary", { type: "submit" }, submitLabel);
  return createElement("form", { onsubmit }, fields, submitButton);
}

function createEditForm(run, event, { choiceLetters, forkRun }) {
  const choices = event.kind === "answered" ? run.startEvent.question.choices : [];
  const options = choices.map((choice, index) =>
    createElement("option", { value: choiceLetters[index] }, choice),
  );
  const input = options.length
    ? createElement("select", options)
    : createElement("textarea", { rows: 4, required: "" });
  input.value = (options.length ? event.key : event.text) ?? "";
  const field = createElement("label", "What should stand here instead?", input);
  return createForm(field, "Continue from here", () => forkRun(run, event.place, input.value));
}

function createNoteForm({ header }, event, onSaved) {
  const noteInput = createElement("textarea", { rows: 3 }, header.notes[event.index] ?? "");
  const titleInput = createElement("input", { value: header.title });
  const fields = [
    createElement("label", "Note on this step", noteInput),
    createElement("label", "Lesson title", titleInput),
  ];
  return createForm(fields, "Save note", () => {
    const note = noteInput.value.trim();
    header.title = titleInput.value.trim();
    if (note) header.notes[event.index] = note;
    else delete header.notes[event.index];
    onSaved();
  });
}

const createObjectSection = (title, fields) =>
  Object.keys(fields).length > 0 && createSection(title, createJsonBlock(fields));

/** Return the fields of `event` that its card omits or truncates. */
function createExtraFields(event) {
  switch (event.kind) {
    case "answered": {
      const source = event.confidence_source;
      const sourceText = source ? ` Its confidence is the ${source}.` : "";
      return createElement("p.aside", `Extracted by the rule “${event.rule}”.${sourceText}`);
    }
    case "verified":
      return createSection("Verified text", createTextBlock(event.text));
    case "tool":
      return [
        createObjectSection("Arguments", event.request.arguments),
        createSection(
          "Results",
          createTextBlock(event.findings.map(({ text }) => text).join("\n")),
        ),
      ];
    case "custom":
      return createObjectSection("Data", event.data);
    default:
      return null;
  }
}

/**
 * Create the details of a card.
 * @param {Run} run The card's run.
 * @param {object} card The card's `event`, and the model `calls` that led to it.
 * @param {object} context See `Inspector`. Without `forkRun`, there are no forms.
 * @param {Function} onNoteSaved Called after the note or the lesson's title has changed.
 */
export function createEventDetails(run, { event, calls }, context, onNoteSaved) {
  const formContainer = createElement("div");
  const showForm = (form) => {
    replaceContent(formContainer, form);
    form.querySelector("textarea, select").focus();
  };
  const closeNoteForm = () => {
    replaceContent(formContainer);
    onNoteSaved();
  };
  const isEditable = event.place && "original" in event;
  const callOptions = { isOpen: calls.length === 1, maxSideByDetail: context.maxSideByDetail };
  return createElement(
    "div.details",
    createElement(
      "div.buttons",
      context.forkRun && [
        isEditable &&
          createButton("Edit and continue", () => showForm(createEditForm(run, event, context))),
        createButton("Write a note", () => showForm(createNoteForm(run, event, closeNoteForm))),
      ],
    ),
    formContainer,
    createExtraFields(event),
    calls.map((call) => createCallDetails(run, call, callOptions)),
  );
}
