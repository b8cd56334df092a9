// Word-level comparison of two texts. Case and punctuation do not count as differences.
import { diffArrays } from "diff";
import { createElement } from "./dom.js";

// Bounds the time of one comparison. Texts that differ by more are shown as a whole replacement.
const MAX_EDIT_LENGTH = 600;
const MIN_MARKED_WORD_LENGTH = 4;

const splitWords = (text) => text.match(/\S+\s*/g) ?? [];
const normalizeWord = (word) => word.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

// Trailing white space stays outside the element, so that it is not highlighted.
function wrapText(tag, text) {
  const trimmedText = text.trimEnd();
  return [createElement(tag, trimmedText), text.slice(trimmedText.length) || " "];
}

/** Return nodes for `newText`, with `del` and `ins` elements where it differs from `oldText`. */
export function renderDiff(oldText, newText) {
  const newWords = splitWords(newText);
  const oldWords = splitWords(oldText);
  const changes = diffArrays(oldWords.map(normalizeWord), newWords.map(normalizeWord), {
    maxEditLength: MAX_EDIT_LENGTH,
  });
  if (!changes) return [wrapText("del", oldText), wrapText("ins", newText)];
  return changes.map(({ added, removed, count }) => {
    const oldPart = added ? "" : oldWords.splice(0, count).join("");
    if (removed) return wrapText("del", oldPart);
    const newPart = newWords.splice(0, count).join("");
    if (added) return wrapText("ins", newPart);
    // A deletion at the end of the old text must not touch the last word that was kept.
    return oldWords.length && !/\s$/.test(newPart) ? `${newPart} ` : newPart;
  });
}

/** Return nodes for `text`, with `mark` around the numbers and long words not in `earlierText`. */
export function markNewWords(text, earlierText) {
  const earlierWords = new Set(splitWords(earlierText).map(normalizeWord));
  const segments = [];
  for (const word of splitWords(text)) {
    const key = normalizeWord(word);
    const isNew =
      (key.length >= MIN_MARKED_WORD_LENGTH || /\d/.test(key)) && !earlierWords.has(key);
    if (segments.at(-1)?.isNew === isNew) segments.at(-1).text += word;
    else segments.push({ isNew, text: word });
  }
  return segments.map((segment) => (segment.isNew ? wrapText("mark", segment.text) : segment.text));
}
