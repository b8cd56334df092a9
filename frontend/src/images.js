// Images with bounding boxes, video frames and the video's time axis.
import { createElement } from "./dom.js";
import { formatCssLength, formatScore, formatSeconds } from "./format.js";

// The detector returns a box even for an absent object, with a score near 0.
const MIN_DRAWN_SCORE = 0.05;

function createBox({ box: [left, top, right, bottom], label, isCandidate }) {
  const style = {
    left: formatCssLength(left),
    top: formatCssLength(top),
    width: formatCssLength(right - left),
    height: formatCssLength(bottom - top),
  };
  const selector = isCandidate ? "span.box.candidate" : "span.box";
  return createElement(selector, { style }, label && createElement("span", label));
}

/** Create the image `imageId` of `run` with `boxes` on it, or return null if there is none. */
export function createImage(run, imageId, boxes = [], alt = "An image from the run") {
  const image = run.images.get(imageId);
  if (!image) return null;
  const { url, width, height } = image;
  return createElement(
    "span.image",
    { style: { "--aspect": width / height } },
    createElement("img", { src: url, alt, width, height }),
    boxes.map(createBox),
  );
}

/** Return the text of one result of `toolName`. Only OCR's scores are omitted, being all near 1. */
export const formatToolResult = (toolName, { text, score }) =>
  score === null || toolName === "ocr" ? text : `${text} ${formatScore(score)}`;

/** Return { imageId, boxes } for a tool call, a zoom or a check. `imageId` may be unknown. */
export function getOverlay(run, event) {
  if (event.kind === "tool") {
    const { tool, picture } = event.request;
    const boxes = event.findings
      .filter(({ box, score }) => box && (score === null || score >= MIN_DRAWN_SCORE))
      // A label on an OCR box would cover the text that it repeats.
      .map((item) => ({ box: item.box, label: tool !== "ocr" && formatToolResult(tool, item) }));
    return { imageId: picture, boxes };
  }
  if (event.kind === "zoomed" && event.view.box) {
    const candidates = event.rivals
      .filter(({ box }) => box)
      .map(({ box }) => ({ box, isCandidate: true }));
    const boxes = [...candidates, { box: event.view.box, label: "zoom" }];
    return { imageId: run.findSourceImage(event.view), boxes };
  }
  if (event.kind === "checked" && event.box && event.views.length) {
    const boxes = [{ box: event.box, label: "checked" }];
    return { imageId: run.findSourceImage(event.views.at(-1)), boxes };
  }
  return { boxes: [] };
}

/** Create a thumbnail of each of `views`, with its time if it is a video frame. */
export function createThumbnails(run, views) {
  const createFigure = ({ picture, time }) =>
    createElement(
      "figure",
      createImage(run, picture),
      time !== null && createElement("figcaption", formatSeconds(time)),
    );
  return createElement("div.frames", views.map(createFigure));
}

/** Create a figure of `view`, downscaled to `maxSide` pixels unless that is null. */
export function createScaledImage(run, view, maxSide) {
  const image = run.images.get(view.picture);
  if (!image) return null;
  const scale = Math.min(1, (maxSide ?? Infinity) / Math.max(image.width, image.height));
  const width = Math.round(image.width * scale);
  const height = Math.round(image.height * scale);
  const canvas = createElement("canvas", {
    width,
    height,
    role: "img",
    "aria-label": "The image at the call's detail level",
  });
  const source = createElement("img", { src: image.url });
  source.onload = () => canvas.getContext("2d").drawImage(source, 0, 0, width, height);
  const caption = createElement("figcaption", `${view.caption} ${width} × ${height}`);
  return createElement("figure", canvas, caption);
}

/** Create a video's time axis, with its frames and the window and frames of any `checkEvent`. */
export function createTimeAxis(run, checkEvent) {
  const { duration, views } = run.startEvent;
  const toLength = (seconds) => formatCssLength(seconds / (duration || 1));
  const [start, end] = checkEvent?.window ?? [0, duration];
  const createMarkers = (frames, selector) =>
    frames.map(({ time }) =>
      createElement(selector, { style: { left: toLength(time) }, title: formatSeconds(time ?? 0) }),
    );
  const windowStyle = { left: toLength(start), width: toLength(end - start) };
  return createElement(
    "div.ruler",
    createElement("span", "0 s"),
    createElement(
      "span.track",
      checkEvent && createElement("span.window", { style: windowStyle }),
      createMarkers(views, "span.frame-marker"),
      checkEvent && createMarkers(checkEvent.views, "span.frame-marker.check-frame"),
    ),
    createElement("span", formatSeconds(duration)),
  );
}

/** Create the sidebar's view of the media, with the boxes or frames of any `focusEvent`. */
export function createMediaPanel(run, focusEvent) {
  const checkEvent = focusEvent?.kind === "checked" ? focusEvent : null;
  const views = run.isVideo && checkEvent ? checkEvent.views : run.startEvent.views;
  const coverView = views[run.isVideo ? Math.floor(views.length / 2) : 0];
  const overlay = focusEvent && getOverlay(run, focusEvent);
  const { imageId, boxes } = overlay?.imageId ? overlay : { imageId: coverView?.picture };
  return [
    createImage(run, imageId, boxes, "The media that the question is about"),
    views.length > 1 && createThumbnails(run, views),
    run.isVideo && createTimeAxis(run, checkEvent),
  ];
}
