// The full request and response of one model call.
import { createElement } from "./dom.js";
import { formatCount, formatPercent, formatSeconds, truncateText } from "./format.js";
import { createScaledImage } from "./images.js";
import { joinTextParts, splitPrefill } from "./messages.js";
import { createBarChart } from "./widgets.js";

const ROLE_TITLES = { system: "System", user: "User", assistant: "Assistant", tool: "Tool" };
const MAX_SUMMARY_LENGTH = 40;

export const createSection = (title, ...parts) =>
  createElement("div.detail-section", createElement("h4", title), ...parts);

export const createTextBlock = (...parts) => createElement("pre", { dir: "auto" }, ...parts);

export const createJsonBlock = (value) => createElement("pre", JSON.stringify(value, null, 2));

const createToolCall = ({ id, name, arguments: toolArguments }) =>
  createSection(`Call ${id} to the tool ${name}`, createJsonBlock(toolArguments));

/** Split `parts` into arrays of adjacent parts that have the same type. */
function groupAdjacentParts(parts) {
  const groups = [];
  for (const part of parts) {
    if (groups.at(-1)?.[0].type === part.type) groups.at(-1).push(part);
    else groups.push([part]);
  }
  return groups;
}

function createMessage({ role, parts }, createFigure) {
  const blocks = groupAdjacentParts(parts).map((group) => {
    switch (group[0].type) {
      case "text":
        return createTextBlock(joinTextParts(group));
      case "image":
        return createElement("div.call-images", group.map(createFigure));
      case "tool_call":
        return group.map(createToolCall);
      default:
        return group.map(({ call_id, text }) =>
          createSection(`Result of call ${call_id}`, createTextBlock(text)),
        );
    }
  });
  return createSection(ROLE_TITLES[role], createElement("div.message-parts", blocks));
}

function createResponse(reply, prefill) {
  const tokens = reply.tokens.map(([text, logprob]) => {
    const probability = Math.exp(logprob);
    const style = { "--uncertainty": 1 - probability };
    return createElement("span.token", { title: formatPercent(probability), style }, text);
  });
  const hasOnlyToolCalls = reply.tool_calls.length > 0 && !reply.content && !prefill;
  return createSection(
    tokens.length ? "Response (the darker a token, the less likely it was)" : "Response",
    createElement(
      "div.message-parts",
      !hasOnlyToolCalls &&
        createTextBlock(
          prefill &&
            createElement("span.prefill", { title: "Prefill: written for the model" }, prefill),
          tokens.length ? tokens : reply.content,
        ),
      reply.tool_calls.map(createToolCall),
    ),
  );
}

// These are the recorded values. An answer's card has the probabilities that the engine derived.
function createOptionScores({ request, reply }) {
  const rows = reply.scores.map((logprobs, index) => {
    const probabilities = logprobs.map(Math.exp);
    const name = request.options[index];
    return {
      name,
      fractions: probabilities,
      valueText: probabilities.map(formatPercent).join(", "),
      isChosen: name === reply.content.trim(),
    };
  });
  return (
    rows.length > 0 && createSection("Probability of each option's tokens", createBarChart(rows))
  );
}

function formatCallProperties({ model, started_at, request, reply }, hasImages) {
  const { input_tokens, cached_tokens, output_tokens, thinking_tokens } = reply.usage;
  return [
    model,
    reply.served_model && `served by ${reply.served_model}`,
    `started at ${formatSeconds(started_at)}`,
    hasImages && `${request.detail} detail`,
    `${formatCount(input_tokens, "token")} in (${cached_tokens} cached)`,
    `${output_tokens} out${thinking_tokens ? ` (${thinking_tokens} thinking)` : ""}`,
    `temperature ${request.temperature}`,
    `seed ${request.seed}`,
    `ended by: ${reply.finish}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/**
 * Create a collapsible view of a `called` event.
 * @param {Run} run The run that holds the images.
 * @param {object} call The event.
 * @param {object} options `isOpen`, and `maxSideByDetail`: each detail level's size in pixels.
 */
export function createCallDetails(run, call, { isOpen, maxSideByDetail }) {
  const { request, reply } = call;
  const { conversation, prefillParts } = splitPrefill(request);
  const createFigure = ({ image }) =>
    createScaledImage(run, image, maxSideByDetail[request.detail]);
  const hasImages = conversation.some(({ parts }) => parts.some(({ type }) => type === "image"));
  const nonTextPrefill = prefillParts.filter(({ type }) => type !== "text");
  return createElement(
    "details.call",
    { open: isOpen ? "" : null },
    createElement(
      "summary",
      createElement("b", request.purpose),
      ` · ${call.replayed ? "replayed from the trace" : formatSeconds(reply.seconds)}`,
      !isOpen && ` · ${truncateText(reply.content.trim(), MAX_SUMMARY_LENGTH)}`,
    ),
    conversation.map((message) => createMessage(message, createFigure)),
    nonTextPrefill.length > 0 &&
      createMessage({ role: "assistant", parts: nonTextPrefill }, createFigure),
    request.tools.length > 0 && createSection("Tool definitions", createJsonBlock(request.tools)),
    request.json_schema && createSection("Response schema", createJsonBlock(request.json_schema)),
    reply.reasoning && createSection("Reasoning", createTextBlock(reply.reasoning)),
    createResponse(reply, joinTextParts(prefillParts)),
    createOptionScores(call),
    createElement("p.aside", formatCallProperties(call, hasImages)),
  );
}
