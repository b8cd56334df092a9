// Conversion of values to display text.

export const MISSING_VALUE = "–";

export const formatPercent = (fraction) => `${Math.round(fraction * 100)}%`;
export const formatSeconds = (seconds) => `${seconds.toFixed(1)} s`;
export const formatScore = (score) => (score === null ? MISSING_VALUE : score.toFixed(2));
export const formatModelName = (model) => model.split("/").at(-1);

/** Return a CSS percentage for `fraction`, clamped to the range from 0 to 1. */
export const formatCssLength = (fraction) => `${Math.max(0, Math.min(1, fraction)) * 100}%`;

/** Return `count` with `noun` in the singular or plural, such as "1,200 tokens". */
export const formatCount = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Return `value` with exactly `decimals` decimal places, and a plus sign too if `isSigned`. */
export function formatNumber(value, decimals, isSigned = false) {
  return value.toLocaleString("en", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    signDisplay: isSigned ? "always" : "auto",
  });
}

/** Return a string unchanged, and any other JSON value as JSON. */
export const formatValue = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** Return at most `maxLength` code points of `text`, ending with an ellipsis if it was longer. */
export function truncateText(text, maxLength) {
  const codePoints = [...text];
  return codePoints.length > maxLength ? `${codePoints.slice(0, maxLength - 1).join("")}…` : text;
}
