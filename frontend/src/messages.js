// Accessors for the messages of a model request.

/** Return the concatenated text parts among `parts`. */
export const joinTextParts = (parts) =>
  parts.map((part) => (part.type === "text" ? part.text : "")).join("");

/** Split a request into its `conversation` and the `prefillParts` of a last assistant message. */
export function splitPrefill({ messages }) {
  const lastMessage = messages.at(-1);
  return lastMessage.role === "assistant"
    ? { conversation: messages.slice(0, -1), prefillParts: lastMessage.parts }
    : { conversation: messages, prefillParts: [] };
}

function getPartText(part) {
  if (part.type === "image") return part.image.caption;
  return part.type === "tool_call" ? `${part.name} ${JSON.stringify(part.arguments)}` : part.text;
}

/** Return the text of every part of every message of `request`. */
export const getRequestText = (request) =>
  request.messages.map(({ parts }) => parts.map(getPartText).join("")).join("\n");

/** Return the reasoning, content and tool calls of `response` as text. */
export const getResponseText = ({ reasoning, content, tool_calls }) =>
  [reasoning, content, ...tool_calls.map(getPartText)].join("\n");
