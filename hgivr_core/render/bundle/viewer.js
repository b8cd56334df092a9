/* Generated from frontend/ by `npm run build`. Do not edit. */
var hgivr = (() => {
  var __defProp = Object.defineProperty;
  var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
  var __getOwnPropNames = Object.getOwnPropertyNames;
  var __hasOwnProp = Object.prototype.hasOwnProperty;
  var __export = (target, all) => {
    for (var name in all)
      __defProp(target, name, { get: all[name], enumerable: true });
  };
  var __copyProps = (to, from, except, desc) => {
    if (from && typeof from === "object" || typeof from === "function") {
      for (let key of __getOwnPropNames(from))
        if (!__hasOwnProp.call(to, key) && key !== except)
          __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
    }
    return to;
  };
  var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

  // src/index.js
  var src_exports = {};
  __export(src_exports, {
    GradioViews: () => GradioViews,
    Inspector: () => Inspector,
    ReportView: () => ReportView
  });

  // src/dom.js
  function createElement(selector, ...parts) {
    const [tag, ...classNames] = selector.split(".");
    const element = document.createElement(tag);
    element.classList.add(...classNames.filter(Boolean));
    for (const part of parts.flat(Infinity)) {
      if (part instanceof Node || typeof part === "string") element.append(part);
      else if (part && typeof part === "object") setAttributes(element, part);
    }
    return element;
  }
  function setAttributes(element, attributes) {
    for (const [name, value] of Object.entries(attributes)) {
      if (name === "style") {
        for (const declaration of Object.entries(value)) element.style.setProperty(...declaration);
      } else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (value != null) element.setAttribute(name, value);
    }
  }
  function replaceContent(element, ...parts) {
    element.replaceChildren(...createElement("div", ...parts).childNodes);
  }
  function mountInShadowRoot(host, styles, content) {
    host.attachShadow({ mode: "open" }).append(createElement("style", styles), content);
  }
  var DOWNLOAD_URL_LIFETIME_MS = 6e4;
  function downloadText(fileName, text, mimeType) {
    const href = URL.createObjectURL(new Blob([text], { type: mimeType }));
    createElement("a", { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_URL_LIFETIME_MS);
  }

  // src/format.js
  var MISSING_VALUE = "\u2013";
  var formatPercent = (fraction) => `${Math.round(fraction * 100)}%`;
  var formatSeconds = (seconds) => `${seconds.toFixed(1)} s`;
  var formatScore = (score) => score === null ? MISSING_VALUE : score.toFixed(2);
  var formatModelName = (model) => model.split("/").at(-1);
  var formatCssLength = (fraction) => `${Math.max(0, Math.min(1, fraction)) * 100}%`;
  var formatCount = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
  function formatNumber(value, decimals, isSigned = false) {
    return value.toLocaleString("en", {
      minimumFractionDigits: decimals,
      maximumFractionDigits: decimals,
      signDisplay: isSigned ? "always" : "auto"
    });
  }
  var formatValue = (value) => typeof value === "string" ? value : JSON.stringify(value);
  function truncateText(text, maxLength) {
    const codePoints = [...text];
    return codePoints.length > maxLength ? `${codePoints.slice(0, maxLength - 1).join("")}\u2026` : text;
  }

  // src/images.js
  var MIN_DRAWN_SCORE = 0.05;
  function createBox({ box: [left, top, right, bottom], label, isCandidate }) {
    const style = {
      left: formatCssLength(left),
      top: formatCssLength(top),
      width: formatCssLength(right - left),
      height: formatCssLength(bottom - top)
    };
    const selector = isCandidate ? "span.box.candidate" : "span.box";
    return createElement(selector, { style }, label && createElement("span", label));
  }
  function createImage(run, imageId, boxes = [], alt = "An image from the run") {
    const image = run.images.get(imageId);
    if (!image) return null;
    const { url, width, height } = image;
    return createElement(
      "span.image",
      { style: { "--aspect": width / height } },
      createElement("img", { src: url, alt, width, height }),
      boxes.map(createBox)
    );
  }
  var formatToolResult = (toolName, { text, score }) => score === null || toolName === "ocr" ? text : `${text} ${formatScore(score)}`;
  function getOverlay(run, event) {
    if (event.kind === "tool") {
      const { tool, picture } = event.request;
      const boxes = event.findings.filter(({ box, score }) => box && (score === null || score >= MIN_DRAWN_SCORE)).map((item) => ({ box: item.box, label: tool !== "ocr" && formatToolResult(tool, item) }));
      return { imageId: picture, boxes };
    }
    if (event.kind === "zoomed" && event.view.box) {
      const candidates = event.rivals.filter(({ box }) => box).map(({ box }) => ({ box, isCandidate: true }));
      const boxes = [...candidates, { box: event.view.box, label: "zoom" }];
      return { imageId: run.findSourceImage(event.view), boxes };
    }
    if (event.kind === "checked" && event.box && event.views.length) {
      const boxes = [{ box: event.box, label: "checked" }];
      return { imageId: run.findSourceImage(event.views.at(-1)), boxes };
    }
    return { boxes: [] };
  }
  function createThumbnails(run, views) {
    const createFigure = ({ picture, time }) => createElement(
      "figure",
      createImage(run, picture),
      time !== null && createElement("figcaption", formatSeconds(time))
    );
    return createElement("div.frames", views.map(createFigure));
  }
  function createScaledImage(run, view, maxSide) {
    const image = run.images.get(view.picture);
    if (!image) return null;
    const scale = Math.min(1, (maxSide ?? Infinity) / Math.max(image.width, image.height));
    const width = Math.round(image.width * scale);
    const height = Math.round(image.height * scale);
    const canvas = createElement("canvas", {
      width,
      height,
      role: "img",
      "aria-label": "The image at the call's detail level"
    });
    const source = createElement("img", { src: image.url });
    source.onload = () => canvas.getContext("2d").drawImage(source, 0, 0, width, height);
    const caption = createElement("figcaption", `${view.caption} ${width} \xD7 ${height}`);
    return createElement("figure", canvas, caption);
  }
  function createTimeAxis(run, checkEvent) {
    const { duration, views } = run.startEvent;
    const toLength = (seconds) => formatCssLength(seconds / (duration || 1));
    const [start, end] = checkEvent?.window ?? [0, duration];
    const createMarkers = (frames, selector) => frames.map(
      ({ time }) => createElement(selector, { style: { left: toLength(time) }, title: formatSeconds(time ?? 0) })
    );
    const windowStyle = { left: toLength(start), width: toLength(end - start) };
    return createElement(
      "div.ruler",
      createElement("span", "0 s"),
      createElement(
        "span.track",
        checkEvent && createElement("span.window", { style: windowStyle }),
        createMarkers(views, "span.frame-marker"),
        checkEvent && createMarkers(checkEvent.views, "span.frame-marker.check-frame")
      ),
      createElement("span", formatSeconds(duration))
    );
  }
  function createMediaPanel(run, focusEvent) {
    const checkEvent = focusEvent?.kind === "checked" ? focusEvent : null;
    const views = run.isVideo && checkEvent ? checkEvent.views : run.startEvent.views;
    const coverView = views[run.isVideo ? Math.floor(views.length / 2) : 0];
    const overlay = focusEvent && getOverlay(run, focusEvent);
    const { imageId, boxes } = overlay?.imageId ? overlay : { imageId: coverView?.picture };
    return [
      createImage(run, imageId, boxes, "The media that the question is about"),
      views.length > 1 && createThumbnails(run, views),
      run.isVideo && createTimeAxis(run, checkEvent)
    ];
  }

  // src/widgets.js
  function getStatusClass(isSuccess) {
    if (isSuccess === null) return "neutral";
    return isSuccess ? "good" : "bad";
  }
  function getStatusSymbol(isSuccess) {
    if (isSuccess === null) return MISSING_VALUE;
    return isSuccess ? "\u2713" : "\u2715";
  }
  var createBadge = (text, className = "") => createElement(`span.chip.${className}`, text);
  var createStatusBadge = (isSuccess, text) => createBadge(`${getStatusSymbol(isSuccess)} ${text}`, getStatusClass(isSuccess));
  var createButton = (label, onclick, selector = "button", attributes = {}) => createElement(selector, { type: "button", onclick, ...attributes }, label);
  var createErrorMessage = (message) => createElement("p.status.failed", { role: "alert" }, message);
  var createBusyMessage = (label, fraction = null, clockElement = null) => createElement(
    "p.status.busy",
    { role: "status" },
    label,
    fraction !== null && createMeter(fraction),
    clockElement
  );
  function createMeter(fraction, className = "", threshold = null) {
    return createElement(
      `span.meter.${className}`,
      createElement("span.meter-fill", { style: { width: formatCssLength(fraction) } }),
      threshold !== null && createElement("span.meter-threshold", { style: { left: formatCssLength(threshold) } })
    );
  }
  function createBarChart(rows) {
    const createRow = ({ name, fractions, valueText, isChosen }) => createElement(
      `div.bar.${isChosen ? "chosen" : ""}`,
      createElement("span.name", { title: name }, name),
      createElement(
        "span.meters",
        fractions.map((fraction) => createMeter(fraction, isChosen ? "" : "neutral"))
      ),
      createElement("span.value", valueText)
    );
    return createElement("div.bars", rows.map(createRow));
  }
  function createFieldList(fields, formatText = (text) => text) {
    const rows = Object.entries(fields).map(([name, value]) => [
      createElement("dt", name),
      createElement("dd", { dir: "auto" }, formatText(formatValue(value)))
    ]);
    return rows.length ? createElement("dl.fields", rows) : null;
  }
  function createTable(columnNames, rows) {
    const headings = columnNames.map((name) => createElement("th", { scope: "col" }, name));
    const createCell = (content, index) => index === 0 ? createElement("th", { scope: "row" }, content) : createElement("td", { "data-name": columnNames[index] }, content);
    return createElement(
      "table",
      createElement("thead", createElement("tr", headings)),
      createElement(
        "tbody",
        rows.map((cells) => createElement("tr", cells.map(createCell)))
      )
    );
  }

  // src/overview.js
  var formatCorrectness = (isCorrect) => isCorrect ? "correct" : "wrong";
  function createAnalysisLabel({ answer_type, is_guessed, target_objects, operation }) {
    const tooltipLines = [
      is_guessed && "The answer type was guessed from the wording.",
      target_objects.length > 0 && `Objects: ${target_objects.join(", ")}`,
      operation && `Operation: ${operation}`
    ];
    const title = tooltipLines.filter(Boolean).join("\n") || null;
    const text = `\xB7 answer type: ${answer_type}${is_guessed ? " (guessed)" : ""}`;
    return createElement("span.analysis", { title }, text);
  }
  function createHeading(run) {
    const { question, model, detail, seed } = run.startEvent;
    return [
      createElement("h2", { dir: "auto" }, question.text),
      createElement(
        "p.setup",
        createBadge(run.name, "good"),
        `${formatModelName(model)} \xB7 ${detail} detail \xB7 seed ${seed}`,
        run.analysisEvent && createAnalysisLabel(run.analysisEvent)
      )
    ];
  }
  function createCorrectnessBadge(run, endEvent) {
    const isCorrect = endEvent.status === "failed" ? null : run.isCorrect(endEvent);
    return isCorrect === null ? null : createStatusBadge(isCorrect, formatCorrectness(isCorrect));
  }
  var createStatistic = (name, ...valueParts) => createElement("div", createElement("dt", name), createElement("dd", ...valueParts));
  function createStatistics(state, stateName) {
    const { endEvent, replayedCallCount } = state;
    const stopReason = endEvent?.status === "budget_exhausted" ? createBadge("budget exhausted", "warn") : endEvent?.stop_reason;
    return createElement(
      "dl.facts",
      endEvent?.confidence != null && createStatistic(
        "Confidence",
        formatPercent(endEvent.confidence),
        endEvent.confidence_source && createElement("small", ` ${endEvent.confidence_source}`)
      ),
      endEvent ? createStatistic("Stopped", stopReason) : createStatistic("State", stateName),
      createStatistic(
        "Calls",
        String(state.modelCallCount),
        replayedCallCount > 0 && createElement("small", ` (${replayedCallCount} replayed)`)
      ),
      createStatistic("Tokens written", state.outputTokenCount.toLocaleString("en")),
      // While the run is in progress, the status line shows the elapsed time.
      stateName !== "running" && createStatistic("Time", formatSeconds(state.elapsedSeconds))
    );
  }
  function createResult(run, state, stateName) {
    const { endEvent } = state;
    const latestAnswer = state.answers.findLast((answer) => answer.text !== null && !answer.planted);
    const answerText = endEvent ? endEvent.answer ?? "No answer" : latestAnswer?.text ?? "\u2026";
    const concerns = endEvent?.concerns ?? [];
    return [
      createElement(
        endEvent ? "div.answer.final" : "div.answer",
        createElement("span.label", endEvent ? "Answer" : "Answer so far"),
        createElement(
          "p",
          { dir: "auto" },
          createElement("span.text", answerText),
          endEvent && createCorrectnessBadge(run, endEvent)
        )
      ),
      createStatistics(state, stateName),
      concerns.length > 0 && createElement(
        "details.concerns",
        createElement("summary", `${formatCount(concerns.length, "concern")} left`),
        createElement(
          "ul",
          concerns.map((concern) => createElement("li", concern))
        )
      )
    ];
  }
  function createStatusLine({ state, label, share }, clockElement) {
    switch (state) {
      case "queued":
      case "running":
        return createBusyMessage(label, share, clockElement);
      case "failed":
        return createErrorMessage(label);
      case "stopped":
        return createElement("p.status", "Stopped. What happened so far is kept below.");
      case "truncated":
        return createElement("p.status", "This trace ends before its run did.");
      default:
        return null;
    }
  }
  function createAnswerList(run, { answers, confirmation }) {
    if (!answers.length) return null;
    const firstIndex = answers.findIndex(({ place }) => place === confirmation?.first);
    const secondIndex = answers.findIndex(({ place }) => place === confirmation?.second);
    const getBracketClass = (index) => {
      if (index === firstIndex) return "opens";
      if (index === secondIndex) return "closes";
      return index > firstIndex && index < secondIndex ? "between" : "";
    };
    const rows = answers.map((answer, index) => {
      const isCorrect = run.isCorrect(answer);
      return createElement(
        `li.${getBracketClass(index)}`,
        createElement("span.number", String(index + 1)),
        createElement("span.text", { dir: "auto" }, answer.text ?? "no answer"),
        answer.planted && createBadge("planted"),
        index === secondIndex && createBadge("confirms", "good"),
        isCorrect !== null && createElement(
          `span.sign.${getStatusClass(isCorrect)}`,
          { title: formatCorrectness(isCorrect) },
          getStatusSymbol(isCorrect)
        ),
        answer.confidence !== null && createElement("span.value", formatPercent(answer.confidence))
      );
    });
    return [createElement("h3", "Answer list"), createElement("ol.answers", rows)];
  }

  // src/comparison.js
  var COMPARED_KINDS = /* @__PURE__ */ new Set(["described", "stepped", "answered"]);
  var COLUMN_NAMES = ["Run", "Answer", "Confidence", "Calls", "Tokens", "Time", "Differs at"];
  var getComparedCards = (panel) => [...panel.timeline.cards.values()].filter((card) => COMPARED_KINDS.has(card.event.kind));
  function markFirstDifference(panel, referencePanel) {
    const referenceCards = getComparedCards(referencePanel);
    const card = getComparedCards(panel).find(({ event }, index) => {
      const referenceEvent = referenceCards[index]?.event;
      return event.kind !== referenceEvent?.kind || event.text !== referenceEvent.text;
    });
    if (!card) return "none";
    card.header.append(createBadge("first difference", "warn.departure"));
    const label = card.toggleButton.textContent;
    return createButton(label, () => panel.timeline.revealCard(card), "button.link");
  }
  function createCells(panel, referencePanel) {
    const { run } = panel;
    const { endEvent, modelCallCount, outputTokenCount, elapsedSeconds } = run.getState();
    return [
      [run.name, createElement("small", formatModelName(run.startEvent.model))],
      [
        createElement("b", endEvent ? endEvent.answer ?? "No answer" : "\u2026"),
        " ",
        endEvent && createCorrectnessBadge(run, endEvent)
      ],
      endEvent?.confidence == null ? MISSING_VALUE : formatPercent(endEvent.confidence),
      String(modelCallCount),
      String(outputTokenCount),
      formatSeconds(elapsedSeconds),
      panel === referencePanel ? "reference" : markFirstDifference(panel, referencePanel)
    ];
  }
  function createComparison(panels) {
    for (const panel of panels) panel.element.querySelector(".departure")?.remove();
    const startedPanels = panels.filter((panel) => panel.run.startEvent);
    if (panels.length < 2 || !startedPanels.length) return null;
    const [referencePanel] = startedPanels;
    const { run } = referencePanel;
    const rows = startedPanels.map((panel) => createCells(panel, referencePanel));
    return [createImage(run, run.startEvent.views[0]?.picture), createTable(COLUMN_NAMES, rows)];
  }

  // src/charts.js
  var COLORS = ["#2b7bd6", "#d55e00", "#009e73", "#cc79a7", "#e69f00"];
  var MARKER_SYMBOLS = ["circle", "square", "diamond", "triangle-up", "x"];
  var GRAY = "#8a93a1";
  var REFERENCE_LINE = { dash: "dot", color: GRAY, width: 1.5 };
  var MAX_LABEL_LENGTH = 26;
  function formatChartLabel(text, maxLength = MAX_LABEL_LENGTH) {
    return truncateText(text, maxLength).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  }
  var ChartGroup = class {
    #charts;
    #loadPlotly;
    #state = null;
    #resizeObserver = new ResizeObserver(() => this.#state && this.update(this.#state));
    /**
     * @param {object[]} definitions Each chart's `title`, and `createFigure(state)`, which returns
     *   Plotly's `data` together with layout properties, or null to hide the chart.
     * @param {Function} loadPlotly Returns a promise of the Plotly module.
     */
    constructor(definitions, loadPlotly) {
      this.#loadPlotly = loadPlotly;
      this.#charts = definitions.map(({ title, createFigure }) => {
        const plot = createElement("div.plot", { role: "img", "aria-label": title });
        const element = createElement("div.chart", { hidden: "" }, createElement("h3", title), plot);
        return { createFigure, plot, element, renderedKey: null };
      });
      this.element = createElement(
        "div.charts",
        this.#charts.map((chart) => chart.element)
      );
      this.#resizeObserver.observe(this.element);
    }
    /** Render each chart whose figure for `state`, or whose width, has changed. */
    update(state) {
      this.#state = state;
      if (!this.element.clientWidth) return;
      const figures = this.#charts.map((chart) => chart.createFigure(state));
      for (const [index, chart] of this.#charts.entries()) chart.element.hidden = !figures[index];
      for (const [index, chart] of this.#charts.entries()) {
        if (figures[index]) this.#renderChart(chart, figures[index]);
      }
    }
    dispose() {
      this.#resizeObserver.disconnect();
    }
    #renderChart(chart, figure) {
      const width = chart.element.clientWidth;
      const key = JSON.stringify([figure, width]);
      if (key === chart.renderedKey) return;
      chart.renderedKey = key;
      const { data, xaxis, yaxis, ...layoutOverrides } = figure;
      const layout = {
        width,
        margin: { l: 8, r: 8, t: 4, b: 22 },
        paper_bgcolor: "transparent",
        plot_bgcolor: "transparent",
        font: { family: "system-ui, sans-serif", size: 11 },
        showlegend: false,
        xaxis: { fixedrange: true, ...xaxis },
        yaxis: { fixedrange: true, automargin: true, ...yaxis },
        ...layoutOverrides
      };
      this.#loadPlotly().then(
        (plotly) => plotly.react(chart.plot, data, layout, { displayModeBar: false })
      );
    }
  };

  // src/clock.js
  var CLOCK_INTERVAL_MS = 250;
  var Clock = class {
    // Without aria-live="off", a screen reader would announce every second.
    element = createElement("span.clock", { role: "timer", "aria-live": "off" });
    #timer = null;
    /** Start from zero, or stop. A clock that is already running continues. */
    setRunning(isRunning) {
      if (isRunning === (this.#timer !== null)) return;
      clearInterval(this.#timer);
      this.#timer = null;
      if (!isRunning) return;
      const startTime = performance.now();
      const renderTime = () => {
        const text = `${Math.floor((performance.now() - startTime) / 1e3)} s`;
        if (text !== this.element.textContent) this.element.textContent = text;
      };
      renderTime();
      this.#timer = setInterval(renderTime, CLOCK_INTERVAL_MS);
    }
  };

  // src/player.js
  var STEP_DURATION_MS = 1100;
  var NOTE_DURATION_MS_PER_CHARACTER = 35;
  var PLAY_LABEL = "\u25B6 Replay";
  var PAUSE_LABEL = "\u275A\u275A Pause";
  var Player = class {
    #timeline;
    #onSeek;
    #timer = null;
    #playButton = createButton(
      PLAY_LABEL,
      () => this.#timer ? this.pause() : this.#play(),
      "button.play"
    );
    #slider = createElement("input", {
      type: "range",
      min: 0,
      "aria-label": "Position in the run",
      oninput: () => this.#stepBy(0)
    });
    element = createElement(
      "div.player",
      this.#playButton,
      createButton("\u2039", () => this.#stepBy(-1), "button", { "aria-label": "Step back" }),
      createButton("\u203A", () => this.#stepBy(1), "button", { "aria-label": "Step forward" }),
      this.#slider
    );
    /**
     * @param {Timeline} timeline The timeline whose cards are the steps.
     * @param {Function} onSeek Gets the number of events to show, and the current card if any.
     */
    constructor(timeline, onSeek) {
      this.#timeline = timeline;
      this.#onSeek = onSeek;
    }
    get #position() {
      return Number(this.#slider.value);
    }
    get #endPosition() {
      return this.#timeline.cards.size + 1;
    }
    /** Extend the slider to the timeline's cards and put it at the end, without seeking. */
    resetSlider() {
      this.#slider.max = this.#endPosition;
      this.#slider.value = this.#endPosition;
    }
    /** Pause at `card`, or at the end of the run if it is undefined. */
    seekToCard(card) {
      this.pause();
      this.#seek(card ? [...this.#timeline.cards.values()].indexOf(card) + 1 : this.#endPosition);
    }
    pause() {
      clearTimeout(this.#timer);
      this.#timer = null;
      this.#playButton.textContent = PLAY_LABEL;
    }
    #stepBy(offset) {
      this.pause();
      this.#seek(this.#position + offset);
    }
    #seek(position) {
      this.#slider.value = Math.max(0, Math.min(position, this.#endPosition));
      const card = [...this.#timeline.cards.values()][this.#position - 1];
      const eventCount = this.#position === this.#endPosition ? Infinity : (card?.event.index ?? 0) + 1;
      this.#onSeek(eventCount, card);
      return card;
    }
    #play() {
      if (this.#position === this.#endPosition) this.#seek(0);
      this.#playButton.textContent = PAUSE_LABEL;
      const advance = () => {
        const card = this.#seek(this.#position + 1);
        if (!card) return this.pause();
        const noteDuration = card.note.textContent.length * NOTE_DURATION_MS_PER_CHARACTER;
        this.#timer = setTimeout(advance, STEP_DURATION_MS + noteDuration);
      };
      advance();
    }
  };

  // src/run.js
  var IMAGE_FOCUS_KINDS = /* @__PURE__ */ new Set(["tool", "checked", "zoomed"]);
  var isVerificationPassed = ({ score, threshold }) => score === null ? null : score >= threshold;
  var Run = class {
    header = null;
    /** The events of the trace, each with its `index` and the `previous` event of its kind. */
    events = [];
    /** { url, width, height } by image id. */
    images = /* @__PURE__ */ new Map();
    #lastEventByKind = /* @__PURE__ */ new Map();
    #eventLines = [];
    #readLength = 0;
    /** Read `log`, which is all of the run's JSON Lines so far, and return the new events. */
    readLog(log) {
      const newEvents = [];
      for (const line of log.slice(this.#readLength).split("\n").filter(Boolean)) {
        if (this.header) newEvents.push(this.#addEvent(line));
        else this.header = JSON.parse(line);
      }
      this.#readLength = log.length;
      return newEvents;
    }
    #addEvent(line) {
      const event = JSON.parse(line);
      event.index = this.events.length;
      event.previous = this.#lastEventByKind.get(event.kind);
      this.#lastEventByKind.set(event.kind, event);
      this.#eventLines.push(line);
      this.events.push(event);
      if (event.kind === "picture") this.#addImage(event.picture);
      return event;
    }
    #addImage({ id, mime, width, height, data }) {
      const bytes = Uint8Array.fromBase64(data, { alphabet: "base64url" });
      const url = URL.createObjectURL(new Blob([bytes], { type: mime }));
      this.images.set(id, { url, width, height });
    }
    /** Free the memory of the images. */
    dispose() {
      for (const { url } of this.images.values()) URL.revokeObjectURL(url);
    }
    get startEvent() {
      return this.events[0];
    }
    get analysisEvent() {
      return this.#lastEventByKind.get("analyzed");
    }
    get endEvent() {
      return this.#lastEventByKind.get("finished");
    }
    get isVideo() {
      return this.startEvent.duration !== null;
    }
    get name() {
      const { strategy, edits } = this.startEvent;
      return Object.keys(edits).length ? `${strategy}, edited` : strategy;
    }
    get fileName() {
      return this.header.title || this.startEvent.strategy;
    }
    /** Return the text of the trace file, with any notes that were written in the browser. */
    toJsonLines() {
      return `${[JSON.stringify(this.header), ...this.#eventLines].join("\n")}
`;
    }
    /** Return the state of the run after its first `eventCount` events. */
    getState(eventCount = this.events.length) {
      const events = this.events.slice(0, eventCount);
      const selectEvents = (...kinds) => events.filter((event) => kinds.includes(event.kind));
      const modelCalls = selectEvents("called");
      return {
        answers: selectEvents("answered"),
        verifications: selectEvents("verified"),
        calls: selectEvents("called", "tool"),
        confirmation: selectEvents("confirmed").at(-1),
        endEvent: selectEvents("finished").at(-1),
        focusEvent: events.findLast((event) => IMAGE_FOCUS_KINDS.has(event.kind)),
        modelCallCount: modelCalls.length,
        replayedCallCount: modelCalls.filter((call) => call.replayed).length,
        outputTokenCount: modelCalls.reduce((sum, call) => sum + call.reply.usage.output_tokens, 0),
        elapsedSeconds: events.at(-1)?.at ?? 0
      };
    }
    /**
     * Return the id of the image that `crop` was taken from, or undefined if that is ambiguous.
     * A trace of format 1 records no source, only a frame's time.
     */
    findSourceImage(crop) {
      if (crop.source) return crop.source;
      const candidates = this.startEvent.views.filter((view) => view.time === crop.time);
      return candidates.length === 1 ? candidates[0].picture : void 0;
    }
    /** Return whether `answer` is the known answer, or null if none is known. */
    isCorrect(answer) {
      const expectedKey = this.startEvent.expected_key;
      return expectedKey === null ? null : answer.key === expectedKey;
    }
    /** Return whether `answer` is correct and the one before it was not, or the reverse. */
    changesCorrectness(answer) {
      const { previous } = answer;
      const isInBranch = answer.place.includes(".");
      if (!previous || previous.planted || isInBranch) return false;
      return this.isCorrect(answer) !== this.isCorrect(previous);
    }
  };

  // src/run-charts.js
  var MAX_POINTS = 200;
  var PROBABILITY_AXIS = { range: [-0.06, 1.06], dtick: 0.5, zeroline: false };
  var getOrdinals = (items) => items.map((_, index) => index + 1);
  var createOrdinalAxis = (items) => ({ dtick: Math.ceil(items.length / 10), showgrid: false });
  function createBeliefFigure(state) {
    const beliefs = state.answers.map((answer) => answer.belief).filter((belief) => Object.keys(belief).length).slice(0, MAX_POINTS);
    if (beliefs.length < 2) return null;
    const getPeak = (choice) => Math.max(...beliefs.map((belief) => belief[choice] ?? 0));
    const choices = Object.keys(beliefs[0]).sort((a, b) => getPeak(b) - getPeak(a));
    const data = choices.slice(0, COLORS.length).map((choice, index) => ({
      name: formatChartLabel(choice),
      x: getOrdinals(beliefs),
      y: beliefs.map((belief) => belief[choice]),
      mode: "lines+markers",
      marker: { color: COLORS[index], symbol: MARKER_SYMBOLS[index], size: 8 }
    }));
    return {
      data,
      height: 180,
      showlegend: true,
      legend: { orientation: "h", y: -0.2, yanchor: "top" },
      xaxis: createOrdinalAxis(beliefs),
      yaxis: { ...PROBABILITY_AXIS, tickformat: ".0%" }
    };
  }
  function createScoreFigure(state) {
    const events = state.verifications.filter(({ score }) => score !== null).slice(0, MAX_POINTS);
    if (!events.length) return null;
    const { threshold } = events[0];
    const results = events.map(isVerificationPassed);
    const marker = {
      color: results.map((isPassed) => isPassed ? COLORS[0] : COLORS[1]),
      symbol: results.map((isPassed) => isPassed ? "circle" : "x"),
      size: 10
    };
    const scores = events.map(({ score }) => score);
    const thresholdLine = { type: "line", xref: "paper", x0: 0, x1: 1, y0: threshold, y1: threshold };
    return {
      data: [{ x: getOrdinals(events), y: scores, mode: "markers", marker, hoverinfo: "y" }],
      height: 130,
      shapes: [{ ...thresholdLine, line: REFERENCE_LINE }],
      xaxis: createOrdinalAxis(events),
      yaxis: PROBABILITY_AXIS
    };
  }
  function sumCallTimes(calls) {
    const totalsByName = /* @__PURE__ */ new Map();
    let previousEndTime = 0;
    for (const { kind, request, started_at, at } of calls) {
      const name = kind === "tool" ? request.tool : request.purpose;
      const total = totalsByName.get(name) ?? { name, seconds: 0, callCount: 0 };
      total.seconds += at - Math.max(started_at, previousEndTime);
      total.callCount += 1;
      totalsByName.set(name, total);
      previousEndTime = at;
    }
    return [...totalsByName.values()];
  }
  function createTimeFigure(state) {
    if (!state.endEvent || !state.calls.length) return null;
    const totals = sumCallTimes(state.calls).reverse();
    const bars = {
      type: "bar",
      orientation: "h",
      y: totals.map(({ name }) => `${formatChartLabel(name)} `),
      x: totals.map(({ seconds }) => seconds),
      hovertext: totals.map(
        ({ seconds, callCount }) => `${seconds.toFixed(2)} s in ${formatCount(callCount, "call")}`
      ),
      hoverinfo: "text",
      marker: { color: COLORS[0] }
    };
    return {
      data: [bars],
      height: 34 + 22 * totals.length,
      bargap: 0.45,
      xaxis: { ticksuffix: " s", zeroline: false }
    };
  }
  var RUN_CHARTS = [
    { title: "Belief at each answer", createFigure: createBeliefFigure },
    { title: "Scores against the threshold", createFigure: createScoreFigure },
    { title: "Where the time went", createFigure: createTimeFigure }
  ];

  // src/messages.js
  var joinTextParts = (parts) => parts.map((part) => part.type === "text" ? part.text : "").join("");
  function splitPrefill({ messages }) {
    const lastMessage = messages.at(-1);
    return lastMessage.role === "assistant" ? { conversation: messages.slice(0, -1), prefillParts: lastMessage.parts } : { conversation: messages, prefillParts: [] };
  }
  function getPartText(part) {
    if (part.type === "image") return part.image.caption;
    return part.type === "tool_call" ? `${part.name} ${JSON.stringify(part.arguments)}` : part.text;
  }
  var getRequestText = (request) => request.messages.map(({ parts }) => parts.map(getPartText).join("")).join("\n");
  var getResponseText = ({ reasoning, content, tool_calls }) => [reasoning, content, ...tool_calls.map(getPartText)].join("\n");

  // node_modules/diff/libesm/util/yield.js
  var enqueueTaskCalls = 0;
  var lastSetTimeoutTime = 0;
  function enqueueTask(callback) {
    if (++enqueueTaskCalls % 10 == 0 && Date.now() - lastSetTimeoutTime >= 50) {
      lastSetTimeoutTime = Date.now();
      setTimeout(callback, 0);
      return;
    }
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      callback();
    };
    port2.postMessage(void 0);
  }

  // node_modules/diff/libesm/diff/base.js
  var Diff = class _Diff {
    diff(oldStr, newStr, options = {}) {
      let callback;
      if (typeof options === "function") {
        callback = options;
        options = {};
      } else if ("callback" in options) {
        callback = options.callback;
      }
      const oldString = this.castInput(oldStr, options);
      const newString = this.castInput(newStr, options);
      const oldTokens = this.removeEmpty(this.tokenize(oldString, options));
      const newTokens = this.removeEmpty(this.tokenize(newString, options));
      return this.diffWithOptionsObj(oldTokens, newTokens, options, callback);
    }
    diffWithOptionsObj(oldTokens, newTokens, options, callback) {
      var _a;
      const done = (lastComponent) => {
        let components = [];
        for (let component = lastComponent; component; ) {
          const previous = component.previousComponent;
          delete component.previousComponent;
          components.push(component);
          component = previous;
        }
        components.reverse();
        if (plan) {
          components = this.expandDiscarded(components, plan, options);
        }
        let value = this.buildValues(components, newTokens, oldTokens);
        value = this.postProcess(value, options);
        if (callback) {
          enqueueTask(function() {
            callback(value);
          });
          return void 0;
        } else {
          return value;
        }
      };
      let editLength = 1;
      let maxEditLength = oldTokens.length + newTokens.length;
      if (options.maxEditLength != null) {
        maxEditLength = Math.min(maxEditLength, options.maxEditLength);
      }
      const maxExecutionTime = (_a = options.timeout) !== null && _a !== void 0 ? _a : Infinity;
      const abortAfterTimestamp = Date.now() + maxExecutionTime;
      const oldNormalizedAll = oldTokens.map((token) => this.normalizeToken(token, options)), newNormalizedAll = newTokens.map((token) => this.normalizeToken(token, options));
      const plan = this.buildDiscardPlan(oldTokens, newTokens, oldNormalizedAll, newNormalizedAll, options);
      const oldNormalized = plan ? plan.discard.oldSkNorm : oldNormalizedAll;
      const newNormalized = plan ? plan.discard.newSkNorm : newNormalizedAll;
      const newLen = newNormalized.length, oldLen = oldNormalized.length;
      if (plan) {
        maxEditLength -= plan.discard.discardedOld + plan.discard.discardedNew;
      }
      if (maxEditLength < 0) {
        if (callback) {
          enqueueTask(function() {
            callback(void 0);
          });
        }
        return void 0;
      }
      const initialPath = { oldPos: -1, lastComponent: void 0 };
      let newPos = this.extractCommon(initialPath, newNormalized, oldNormalized, 0, options);
      if (initialPath.oldPos + 1 >= oldLen && newPos + 1 >= newLen) {
        return done(initialPath.lastComponent);
      }
      const offset = newLen + 1;
      const bestPath = new Array(oldLen + newLen + 3);
      bestPath[offset] = initialPath;
      let minDiagonalToConsider = -Infinity, maxDiagonalToConsider = Infinity;
      if (initialPath.oldPos + 1 >= oldLen) {
        maxDiagonalToConsider = -1;
      }
      if (newPos + 1 >= newLen) {
        minDiagonalToConsider = 1;
      }
      const execEditLength = () => {
        for (let k = Math.max(minDiagonalToConsider, -editLength); k <= Math.min(maxDiagonalToConsider, editLength); k += 2) {
          let basePath;
          const removePath = bestPath[offset + k - 1], addPath = bestPath[offset + k + 1];
          if (removePath) {
            bestPath[offset + k - 1] = void 0;
          }
          const canAdd = addPath && addPath.oldPos - k < newLen;
          const canRemove = removePath && removePath.oldPos + 1 < oldLen;
          if (!canAdd && !canRemove) {
            bestPath[offset + k] = void 0;
            continue;
          }
          if (!canRemove || canAdd && removePath.oldPos < addPath.oldPos) {
            basePath = this.addToPath(addPath, true, false, 0, options);
          } else {
            basePath = this.addToPath(removePath, false, true, 1, options);
          }
          newPos = this.extractCommon(basePath, newNormalized, oldNormalized, k, options);
          if (basePath.oldPos + 1 >= oldLen && newPos + 1 >= newLen) {
            return done(basePath.lastComponent) || true;
          } else {
            bestPath[offset + k] = basePath;
            if (basePath.oldPos + 1 >= oldLen) {
              maxDiagonalToConsider = Math.min(maxDiagonalToConsider, k - 1);
            }
            if (newPos + 1 >= newLen) {
              minDiagonalToConsider = Math.max(minDiagonalToConsider, k + 1);
            }
          }
        }
        editLength++;
      };
      if (callback) {
        (function exec() {
          enqueueTask(function() {
            if (editLength > maxEditLength || Date.now() > abortAfterTimestamp) {
              return callback(void 0);
            }
            if (!execEditLength()) {
              exec();
            }
          });
        })();
      } else {
        while (editLength <= maxEditLength && Date.now() <= abortAfterTimestamp) {
          const ret = execEditLength();
          if (ret) {
            return ret;
          }
        }
      }
    }
    addToPath(path, added, removed, oldPosInc, options) {
      const last = path.lastComponent;
      if (last && !options.oneChangePerToken && last.added === added && last.removed === removed) {
        return {
          oldPos: path.oldPos + oldPosInc,
          lastComponent: { count: last.count + 1, added, removed, previousComponent: last.previousComponent }
        };
      } else {
        return {
          oldPos: path.oldPos + oldPosInc,
          lastComponent: { count: 1, added, removed, previousComponent: last }
        };
      }
    }
    extractCommon(basePath, newTokens, oldTokens, k, options) {
      const newLen = newTokens.length, oldLen = oldTokens.length;
      let oldPos = basePath.oldPos, newPos = oldPos - k, commonCount = 0;
      while (newPos + 1 < newLen && oldPos + 1 < oldLen && this.equals(oldTokens[oldPos + 1], newTokens[newPos + 1], options)) {
        newPos++;
        oldPos++;
        commonCount++;
        if (options.oneChangePerToken) {
          basePath.lastComponent = { count: 1, previousComponent: basePath.lastComponent, added: false, removed: false };
        }
      }
      if (commonCount && !options.oneChangePerToken) {
        basePath.lastComponent = { count: commonCount, previousComponent: basePath.lastComponent, added: false, removed: false };
      }
      basePath.oldPos = oldPos;
      return newPos;
    }
    // Receives tokens that have already been through normalizeToken().
    equals(left, right, options) {
      if (options.comparator) {
        return options.comparator(left, right);
      } else {
        return left === right;
      }
    }
    // Maps a token to the form it should be compared in (e.g. lowercased). Called once per token up
    // front, rather than on every call to equals(), which the diff loop makes many times per token.
    // Subclasses that override this should build on super.normalizeToken() so that ignoreCase keeps
    // working.
    normalizeToken(token, options) {
      if (options.ignoreCase && typeof token === "string") {
        return token.toLowerCase();
      }
      return token;
    }
    /**
     * Builds a DiscardPlan by first cutting the maximal common prefix, then collecting the distinct
     * (normalized) token values on both sides of the rump and dropping every token whose value
     * does not occur on the other side, unless a custom comparator was passed or equals was
     * overridden. NaN is a special case that is dropped.
     *
     * (Note that our default equals() method just uses `===`, which is ALMOST an equivalence
     * relation except when one operand is NaN, in which case it always returns false, and is also
     * identical to the notion of equality used by `Set`s for all values except NaN. Thus under our
     * default notion of token equality, NaN tokens are never equal to anything, including other NaN
     * tokens, so ALWAYS represent insertions or deletions. Really this is a fairly silly special
     * case that is unlikely to come up, but we handle it just in case somebody calls diffArrays with
     * an array with NaN in it.)
     *
     * Returns undefined - and leaves the caller running the plain, unoptimised algorithm - if a
     * custom `comparator` was passed or `equals` is overridden by a subclass, since then we can't
     * collect each side's items in a Set to determine which items are unique to one side (as the
     * set's notion of equality may differ from the comparator's).
     */
    buildDiscardPlan(oldTokens, newTokens, oldNormalized, newNormalized, options) {
      if (options.comparator) {
        return void 0;
      }
      if (this.equals !== _Diff.prototype.equals) {
        return void 0;
      }
      const minLen = Math.min(oldNormalized.length, newNormalized.length);
      let prefixLen = 0;
      while (prefixLen < minLen && oldNormalized[prefixLen] === newNormalized[prefixLen]) {
        prefixLen++;
      }
      const oldValues = /* @__PURE__ */ new Set();
      for (let i = prefixLen; i < oldNormalized.length; i++) {
        oldValues.add(oldNormalized[i]);
      }
      const newValues = /* @__PURE__ */ new Set();
      for (let i = prefixLen; i < newNormalized.length; i++) {
        newValues.add(newNormalized[i]);
      }
      function buildSkeleton(norm, otherValues) {
        const skNorm = [];
        const skToOrig = [];
        for (let i = prefixLen; i < norm.length; i++) {
          if (!Number.isNaN(norm[i]) && otherValues.has(norm[i])) {
            skNorm.push(norm[i]);
            skToOrig.push(i);
          }
        }
        return { skNorm, skToOrig };
      }
      const oldS = buildSkeleton(oldNormalized, newValues);
      const newS = buildSkeleton(newNormalized, oldValues);
      return {
        prefixLen,
        discard: {
          oldSkNorm: oldS.skNorm,
          newSkNorm: newS.skNorm,
          oldSkToOrig: oldS.skToOrig,
          newSkToOrig: newS.skToOrig,
          discardedOld: oldNormalized.length - prefixLen - oldS.skNorm.length,
          discardedNew: newNormalized.length - prefixLen - newS.skNorm.length
        }
      };
    }
    /**
     * Reinstates both the common prefix and unique-to-one-side tokens dropped by buildDiscardPlan
     * into the main loop's output. Both `components` and the return value are in output order.
     */
    expandDiscarded(components, plan, options) {
      const { prefixLen, discard } = plan;
      const endOld = prefixLen + discard.discardedOld + discard.oldSkNorm.length;
      const endNew = prefixLen + discard.discardedNew + discard.newSkNorm.length;
      const out = [];
      function emit(count, added, removed) {
        if (options.oneChangePerToken) {
          for (let i = 0; i < count; i++) {
            out.push({ added, removed, count: 1 });
          }
        } else if (count) {
          out.push({ added, removed, count });
        }
      }
      emit(prefixLen, false, false);
      let skOld = 0, skNew = 0;
      let oldGapStart = prefixLen, newGapStart = prefixLen;
      for (const component of components) {
        if (component.added) {
          skNew += component.count;
        } else if (component.removed) {
          skOld += component.count;
        } else {
          let equalCount = 0;
          for (let i = 0; i < component.count; i++) {
            const oldGapEnd = discard.oldSkToOrig[skOld++];
            const newGapEnd = discard.newSkToOrig[skNew++];
            if (oldGapEnd !== oldGapStart || newGapEnd !== newGapStart) {
              emit(equalCount, false, false);
              equalCount = 0;
              emit(oldGapEnd - oldGapStart, false, true);
              emit(newGapEnd - newGapStart, true, false);
            }
            equalCount++;
            oldGapStart = oldGapEnd + 1;
            newGapStart = newGapEnd + 1;
          }
          emit(equalCount, false, false);
        }
      }
      emit(endOld - oldGapStart, false, true);
      emit(endNew - newGapStart, true, false);
      return out;
    }
    removeEmpty(array) {
      const ret = [];
      for (let i = 0; i < array.length; i++) {
        if (array[i]) {
          ret.push(array[i]);
        }
      }
      return ret;
    }
    // eslint-disable-next-line @typescript-eslint/no-unused-vars
    castInput(value, options) {
      return value;
    }
    // eslint-disable-next-line @typescript-eslint/no-unused-vars
    tokenize(value, options) {
      return Array.from(value);
    }
    join(chars) {
      return chars.join("");
    }
    postProcess(changeObjects, options) {
      return changeObjects;
    }
    get useLongestToken() {
      return false;
    }
    buildValues(components, newTokens, oldTokens) {
      const componentLen = components.length;
      let componentPos = 0, newPos = 0, oldPos = 0;
      for (; componentPos < componentLen; componentPos++) {
        const component = components[componentPos];
        if (!component.removed) {
          if (!component.added && this.useLongestToken) {
            let value = newTokens.slice(newPos, newPos + component.count);
            value = value.map(function(value2, i) {
              const oldValue = oldTokens[oldPos + i];
              return oldValue.length > value2.length ? oldValue : value2;
            });
            component.value = this.join(value);
          } else {
            component.value = this.join(newTokens.slice(newPos, newPos + component.count));
          }
          newPos += component.count;
          if (!component.added) {
            oldPos += component.count;
          }
        } else {
          component.value = this.join(oldTokens.slice(oldPos, oldPos + component.count));
          oldPos += component.count;
        }
      }
      return components;
    }
  };

  // node_modules/diff/libesm/diff/array.js
  var ArrayDiff = class extends Diff {
    tokenize(value) {
      return value.slice();
    }
    join(value) {
      return value;
    }
    removeEmpty(value) {
      return value;
    }
  };
  var arrayDiff = new ArrayDiff();
  function diffArrays(oldArr, newArr, options) {
    return arrayDiff.diff(oldArr, newArr, options);
  }

  // src/text-diff.js
  var MAX_EDIT_LENGTH = 600;
  var MIN_MARKED_WORD_LENGTH = 4;
  var splitWords = (text) => text.match(/\S+\s*/g) ?? [];
  var normalizeWord = (word) => word.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  function wrapText(tag, text) {
    const trimmedText = text.trimEnd();
    return [createElement(tag, trimmedText), text.slice(trimmedText.length) || " "];
  }
  function renderDiff(oldText, newText) {
    const newWords = splitWords(newText);
    const oldWords = splitWords(oldText);
    const changes = diffArrays(oldWords.map(normalizeWord), newWords.map(normalizeWord), {
      maxEditLength: MAX_EDIT_LENGTH
    });
    if (!changes) return [wrapText("del", oldText), wrapText("ins", newText)];
    return changes.map(({ added, removed, count }) => {
      const oldPart = added ? "" : oldWords.splice(0, count).join("");
      if (removed) return wrapText("del", oldPart);
      const newPart = newWords.splice(0, count).join("");
      if (added) return wrapText("ins", newPart);
      return oldWords.length && !/\s$/.test(newPart) ? `${newPart} ` : newPart;
    });
  }
  function markNewWords(text, earlierText) {
    const earlierWords = new Set(splitWords(earlierText).map(normalizeWord));
    const segments = [];
    for (const word of splitWords(text)) {
      const key = normalizeWord(word);
      const isNew = (key.length >= MIN_MARKED_WORD_LENGTH || /\d/.test(key)) && !earlierWords.has(key);
      if (segments.at(-1)?.isNew === isNew) segments.at(-1).text += word;
      else segments.push({ isNew, text: word });
    }
    return segments.map((segment) => segment.isNew ? wrapText("mark", segment.text) : segment.text);
  }

  // src/event-cards.js
  var TOOL_LABELS = /* @__PURE__ */ new Map([
    ["ocr", "OCR"],
    ["detect", "Detector"],
    ["calculate", "Calculator"],
    ["retrieve", "Retrieval"]
  ]);
  var AUTHOR_LABELS = { given: "given", engine: "from a tool" };
  var FINAL_DECISION_CODES = /* @__PURE__ */ new Set(["answer", "trust_reasoning", "keep_plain_answer"]);
  var INJECTED_FAULT_CODES = /* @__PURE__ */ new Set(["region_fault", "tool_fault"]);
  var MAX_TOOL_RESULTS = 24;
  var MAX_BELIEF_BARS = 5;
  var MAX_PREVIEW_LENGTH = 140;
  var createParagraph = (...parts) => createElement("p.prose", { dir: "auto" }, ...parts);
  var createEditedBadge = (event) => event.original !== null && createBadge("edited", "warn");
  var renderText = ({ original, text }) => original ? renderDiff(original, text) : text;
  var truncatePreview = (text) => truncateText(text, MAX_PREVIEW_LENGTH);
  function renderDescription(event) {
    const isRepeated = event.previous && event.original === null;
    return {
      label: event.previous ? "Description, again" : "Description",
      badges: [
        createEditedBadge(event),
        isRepeated && createElement("mark.key", "new since the last description")
      ],
      body: createParagraph(
        isRepeated ? markNewWords(event.text, event.previous.text) : renderText(event)
      )
    };
  }
  function renderReasoning(event) {
    const authorLabel = AUTHOR_LABELS[event.author];
    return {
      label: event.label,
      badges: [authorLabel && createBadge(authorLabel), createEditedBadge(event)],
      body: createParagraph(renderText(event))
    };
  }
  function renderAnswer(event, run) {
    const entries = Object.entries(event.belief);
    const topEntries = entries.toSorted((a, b) => b[1] - a[1]).slice(0, MAX_BELIEF_BARS);
    const rows = entries.filter((entry) => entry[0] === event.text || topEntries.includes(entry)).map(([name, probability]) => ({
      name,
      fractions: [probability],
      valueText: formatPercent(probability),
      isChosen: name === event.text
    }));
    const confidence = !rows.length && event.confidence !== null && createElement("span.aside", formatPercent(event.confidence));
    const isCorrect = run.isCorrect(event);
    return {
      label: event.planted ? "Planted answer" : "Answer",
      badges: [
        createEditedBadge(event),
        run.changesCorrectness(event) && createStatusBadge(isCorrect, isCorrect ? "mended" : "broken")
      ],
      body: [
        createElement("p.answer-text", { dir: "auto" }, event.text ?? "No answer", confidence),
        rows.length > 0 && createBarChart(rows)
      ]
    };
  }
  function renderConfirmation() {
    return {
      label: "Confirmed",
      className: "good",
      body: createParagraph("It repeats an earlier answer, so the run stops.")
    };
  }
  function renderVote(event) {
    const totalVotes = Object.values(event.tally).reduce((sum, votes) => sum + votes, 0) || 1;
    const rows = Object.entries(event.tally).map(([name, votes]) => ({
      name,
      fractions: [votes / totalVotes],
      valueText: String(Number(votes.toFixed(2))),
      isChosen: name === event.winner
    }));
    const body = rows.length ? createBarChart(rows) : createParagraph("No chain gave an answer.");
    return { label: event.rule, body };
  }
  function renderScores(event) {
    const rows = event.candidates.map(
      ({ kept, answer, text, score }) => createElement(
        kept ? "li.kept" : "li.dropped",
        createElement("span.sign", getStatusSymbol(kept)),
        createElement("span.text", answer !== null && createElement("b", `${answer} `), text),
        createElement("span.value", formatScore(score))
      )
    );
    return { label: `Scored by ${event.by}`, body: createElement("ol.candidates", rows) };
  }
  function renderPlan(event) {
    const rows = event.subgoals.map(
      ({ action, goal }) => createElement("li", createBadge(action), goal)
    );
    return { label: "Subgoals", body: createElement("ol.plan", rows) };
  }
  function renderToolCall(event, run) {
    const { request, findings } = event;
    const { imageId, boxes } = getOverlay(run, event);
    const omittedCount = findings.length - MAX_TOOL_RESULTS;
    const results = createElement(
      "div.findings",
      findings.slice(0, MAX_TOOL_RESULTS).map((item) => createBadge(formatToolResult(request.tool, item))),
      omittedCount > 0 && createElement("span.aside", `and ${omittedCount} more`),
      !findings.length && createElement("span.aside", "No results.")
    );
    return {
      label: TOOL_LABELS.get(request.tool) ?? request.tool,
      badges: createElement("span.aside", event.replayed ? "replayed" : formatSeconds(event.seconds)),
      body: [
        createFieldList(request.arguments, truncatePreview),
        createElement("div.image-row", boxes.length > 0 && createImage(run, imageId, boxes), results)
      ]
    };
  }
  function renderZoom(event, run) {
    const { imageId, boxes } = getOverlay(run, event);
    return {
      label: "Zoom",
      body: createElement(
        "div.image-row",
        event.rivals.length > 0 && createImage(run, imageId, boxes),
        createImage(run, event.view.picture),
        createParagraph(event.reason)
      )
    };
  }
  function renderDecision({ code, action, reason, confidence, threshold }) {
    const meterClass = FINAL_DECISION_CODES.has(code) ? "good" : "neutral";
    return {
      label: "Decision",
      body: [
        createParagraph(createElement("b", `${action}. `), reason),
        confidence !== null && threshold !== null && createElement(
          "div.gauge",
          createMeter(confidence, meterClass, threshold),
          `${formatPercent(confidence)} sure, stops at ${formatPercent(threshold)}`
        )
      ]
    };
  }
  function createVerdictRow({ passed, source, evidence, raw }) {
    const title = passed === null ? "abstains" : null;
    return createElement(
      `li.${getStatusClass(passed)}`,
      createElement("span.sign", { title }, getStatusSymbol(passed)),
      createElement("span.source", source),
      createElement("span.text", evidence || (passed === null ? "Abstains." : "")),
      createElement("span.value", raw === null ? "" : formatScore(raw))
    );
  }
  function renderVerification(event) {
    const isPassed = isVerificationPassed(event);
    const resultText = `${isPassed ? "passes" : "fails"} at ${formatScore(event.score)}`;
    return {
      label: "Verification",
      className: isPassed === false ? "bad" : "",
      badges: createStatusBadge(isPassed, isPassed === null ? "unverified" : resultText),
      body: [
        isPassed !== null && createElement(
          "div.gauge",
          createMeter(event.score, getStatusClass(isPassed), event.threshold),
          `needs ${event.threshold}`
        ),
        createElement("ul.verdicts", event.verdicts.map(createVerdictRow))
      ]
    };
  }
  function renderRevision(event) {
    return {
      label: event.accepted ? "Revision" : "Revision rejected",
      badges: !event.accepted && createBadge("it changes too much"),
      body: [
        createParagraph(renderDiff(event.before, event.after)),
        createElement("p.aside", `Because: ${event.feedback}`)
      ]
    };
  }
  function renderCheck(event, run) {
    const { window: window2, holds, support } = event;
    const resultText = holds ? "holds" : "does not hold";
    const supportText = support === null ? "" : `; support ${formatPercent(support)}`;
    return {
      label: window2 ? `Check ${window2[0].toFixed(1)} to ${formatSeconds(window2[1])}` : "Check",
      className: holds === false ? "bad" : "",
      badges: createStatusBadge(holds, holds === null ? "undecided" : resultText),
      body: [
        createThumbnails(run, event.views),
        run.isVideo && createTimeAxis(run, event),
        event.seen && createParagraph(createElement("b", "Seen instead: "), event.seen),
        createElement("p.aside", `Why: ${event.trigger}${supportText}.`)
      ]
    };
  }
  function renderFold(event) {
    const isReplacement = event.mode === "replace";
    const steps = event.replaced.map(
      (text) => createElement("li", isReplacement ? createElement("del", text) : text)
    );
    return {
      label: `Fold after a ${event.reason}`,
      badges: createBadge(isReplacement ? "replaces the history" : "appended to the history"),
      body: [
        createElement("ul.folded", steps),
        createElement("p.summary", { dir: "auto" }, event.summary)
      ]
    };
  }
  function renderNotice({ topic, code, text }) {
    return {
      label: topic,
      className: "minor",
      badges: [
        INJECTED_FAULT_CODES.has(code) && createBadge("injected", "warn"),
        createElement("span.aside", text)
      ]
    };
  }
  function renderCustomEvent({ name, text, data }) {
    return {
      label: name,
      body: [text && createParagraph(text), createFieldList(data, truncatePreview)]
    };
  }
  function renderModelCall({ request, reply }) {
    const { conversation, prefillParts } = splitPrefill(request);
    const prompt = joinTextParts(conversation.findLast(({ role }) => role === "user")?.parts ?? []);
    const question = prompt.split("\n").findLast((line) => line.endsWith("?")) ?? "";
    const lead = joinTextParts(prefillParts.filter((part) => part.is_lead));
    const toolCalls = reply.tool_calls.map(({ name }) => `${name}(\u2026)`);
    const response = [lead + reply.content, ...toolCalls].join(" ").trim();
    const preview = `${truncatePreview(question)} \u2192 ${truncatePreview(response)}`;
    return {
      label: request.purpose,
      className: "minor",
      badges: createElement("span.aside", { dir: "auto" }, preview)
    };
  }
  var CARD_RENDERERS = /* @__PURE__ */ new Map([
    ["described", renderDescription],
    ["stepped", renderReasoning],
    ["answered", renderAnswer],
    ["confirmed", renderConfirmation],
    ["voted", renderVote],
    ["scored", renderScores],
    ["planned", renderPlan],
    ["tool", renderToolCall],
    ["zoomed", renderZoom],
    ["decided", renderDecision],
    ["verified", renderVerification],
    ["revised", renderRevision],
    ["checked", renderCheck],
    ["folded", renderFold],
    ["noted", renderNotice],
    ["custom", renderCustomEvent],
    ["called", renderModelCall]
  ]);

  // src/call-details.js
  var ROLE_TITLES = { system: "System", user: "User", assistant: "Assistant", tool: "Tool" };
  var MAX_SUMMARY_LENGTH = 40;
  var createSection = (title, ...parts) => createElement("div.detail-section", createElement("h4", title), ...parts);
  var createTextBlock = (...parts) => createElement("pre", { dir: "auto" }, ...parts);
  var createJsonBlock = (value) => createElement("pre", JSON.stringify(value, null, 2));
  var createToolCall = ({ id, name, arguments: toolArguments }) => createSection(`Call ${id} to the tool ${name}`, createJsonBlock(toolArguments));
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
          return group.map(
            ({ call_id, text }) => createSection(`Result of call ${call_id}`, createTextBlock(text))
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
        !hasOnlyToolCalls && createTextBlock(
          prefill && createElement("span.prefill", { title: "Prefill: written for the model" }, prefill),
          tokens.length ? tokens : reply.content
        ),
        reply.tool_calls.map(createToolCall)
      )
    );
  }
  function createOptionScores({ request, reply }) {
    const rows = reply.scores.map((logprobs, index) => {
      const probabilities = logprobs.map(Math.exp);
      const name = request.options[index];
      return {
        name,
        fractions: probabilities,
        valueText: probabilities.map(formatPercent).join(", "),
        isChosen: name === reply.content.trim()
      };
    });
    return rows.length > 0 && createSection("Probability of each option's tokens", createBarChart(rows));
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
      `ended by: ${reply.finish}`
    ].filter(Boolean).join(" \xB7 ");
  }
  function createCallDetails(run, call, { isOpen, maxSideByDetail }) {
    const { request, reply } = call;
    const { conversation, prefillParts } = splitPrefill(request);
    const createFigure = ({ image }) => createScaledImage(run, image, maxSideByDetail[request.detail]);
    const hasImages = conversation.some(({ parts }) => parts.some(({ type }) => type === "image"));
    const nonTextPrefill = prefillParts.filter(({ type }) => type !== "text");
    return createElement(
      "details.call",
      { open: isOpen ? "" : null },
      createElement(
        "summary",
        createElement("b", request.purpose),
        ` \xB7 ${call.replayed ? "replayed from the trace" : formatSeconds(reply.seconds)}`,
        !isOpen && ` \xB7 ${truncateText(reply.content.trim(), MAX_SUMMARY_LENGTH)}`
      ),
      conversation.map((message) => createMessage(message, createFigure)),
      nonTextPrefill.length > 0 && createMessage({ role: "assistant", parts: nonTextPrefill }, createFigure),
      request.tools.length > 0 && createSection("Tool definitions", createJsonBlock(request.tools)),
      request.json_schema && createSection("Response schema", createJsonBlock(request.json_schema)),
      reply.reasoning && createSection("Reasoning", createTextBlock(reply.reasoning)),
      createResponse(reply, joinTextParts(prefillParts)),
      createOptionScores(call),
      createElement("p.aside", formatCallProperties(call, hasImages))
    );
  }

  // src/event-details.js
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
    const options = choices.map(
      (choice, index) => createElement("option", { value: choiceLetters[index] }, choice)
    );
    const input = options.length ? createElement("select", options) : createElement("textarea", { rows: 4, required: "" });
    input.value = (options.length ? event.key : event.text) ?? "";
    const field = createElement("label", "What should stand here instead?", input);
    return createForm(field, "Continue from here", () => forkRun(run, event.place, input.value));
  }
  function createNoteForm({ header }, event, onSaved) {
    const noteInput = createElement("textarea", { rows: 3 }, header.notes[event.index] ?? "");
    const titleInput = createElement("input", { value: header.title });
    const fields = [
      createElement("label", "Note on this step", noteInput),
      createElement("label", "Lesson title", titleInput)
    ];
    return createForm(fields, "Save note", () => {
      const note = noteInput.value.trim();
      header.title = titleInput.value.trim();
      if (note) header.notes[event.index] = note;
      else delete header.notes[event.index];
      onSaved();
    });
  }
  var createObjectSection = (title, fields) => Object.keys(fields).length > 0 && createSection(title, createJsonBlock(fields));
  function createExtraFields(event) {
    switch (event.kind) {
      case "answered": {
        const source = event.confidence_source;
        const sourceText = source ? ` Its confidence is the ${source}.` : "";
        return createElement("p.aside", `Extracted by the rule \u201C${event.rule}\u201D.${sourceText}`);
      }
      case "verified":
        return createSection("Verified text", createTextBlock(event.text));
      case "tool":
        return [
          createObjectSection("Arguments", event.request.arguments),
          createSection(
            "Results",
            createTextBlock(event.findings.map(({ text }) => text).join("\n"))
          )
        ];
      case "custom":
        return createObjectSection("Data", event.data);
      default:
        return null;
    }
  }
  function createEventDetails(run, { event, calls }, context, onNoteSaved) {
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
          isEditable && createButton("Edit and continue", () => showForm(createEditForm(run, event, context))),
          createButton("Write a note", () => showForm(createNoteForm(run, event, closeNoteForm)))
        ]
      ),
      formContainer,
      createExtraFields(event),
      calls.map((call) => createCallDetails(run, call, callOptions))
    );
  }

  // src/timeline.js
  var INDEPENDENT_KINDS = /* @__PURE__ */ new Set(["noted", "tool", "called"]);
  var Timeline = class {
    element = createElement("div.timeline");
    /** The cards by event index. */
    cards = /* @__PURE__ */ new Map();
    #run;
    #context;
    #listeners;
    #spansById = /* @__PURE__ */ new Map();
    #elementsByEventIndex = /* @__PURE__ */ new Map();
    #cardsByPlace = /* @__PURE__ */ new Map();
    #unclaimedCallCards = /* @__PURE__ */ new Map();
    #draftsByPlace = /* @__PURE__ */ new Map();
    #searchTree = null;
    /**
     * @param {Run} run The run whose events are added.
     * @param {object} context See `Inspector`.
     * @param {object} listeners `onSelect(event)`, with null when a card closes, and `onNoteSaved()`.
     */
    constructor(run, context, listeners) {
      this.#run = run;
      this.#context = context;
      this.#listeners = listeners;
    }
    addEvent(event) {
      if (event.kind === "span") this.#startSpan(event);
      else if (event.kind === "span_end") this.#endSpan(event);
      else if (event.kind === "scored" && event.depth !== null) this.#extendSearchTree(event);
      else if (CARD_RENDERERS.has(event.kind)) this.#addCard(event);
    }
    #getSpanContent(spanId) {
      return this.#spansById.get(spanId)?.content ?? this.element;
    }
    #startSpan(event) {
      const parent = this.#getSpanContent(event.span);
      const isNested = event.span !== 0;
      const heading = createElement("h3", event.title);
      const content = createElement("div.content");
      const section = createElement(isNested ? "section.branch" : "section.span", heading, content);
      if (isNested && !parent.lastElementChild?.matches(".branches")) {
        parent.append(createElement("div.branches"));
      }
      (isNested ? parent.lastElementChild : parent).append(section);
      this.#spansById.set(event.id, { section, heading, content, startTime: event.at });
      this.#elementsByEventIndex.set(event.index, section);
    }
    #endSpan(event) {
      const span = this.#spansById.get(event.id);
      if (!span) return;
      const duration = createElement("span.duration", formatSeconds(event.at - span.startTime));
      span.heading.append(duration);
      span.section.classList.add("ended");
      this.#elementsByEventIndex.set(event.index, duration);
    }
    #addCard(event) {
      const { label, badges, body, className } = CARD_RENDERERS.get(event.kind)(event, this.#run);
      const card = { event, calls: event.kind === "called" ? [event] : this.#claimCalls(event) };
      card.toggleButton = createButton(label, null, "button.label", { "aria-expanded": "false" });
      card.header = createElement("header", card.toggleButton, badges);
      card.note = createElement("aside.note", { dir: "auto" }, this.#getNote(event));
      const onclick = () => getSelection().type !== "Range" && this.#toggleDetails(card);
      card.element = createElement(
        `article.card.${event.kind}.${className ?? ""}`,
        createElement("div.face", { onclick }, card.header, body),
        card.note
      );
      this.#getSpanContent(event.span).append(card.element);
      this.cards.set(event.index, card);
      this.#elementsByEventIndex.set(event.index, card.element);
      if (event.kind === "called") this.#unclaimedCallCards.set(event.place, card);
      else if (event.place) this.#cardsByPlace.set(event.place, card);
    }
    #getNote(event) {
      return this.#run.header.notes[event.index] ?? "";
    }
    /** Return the model calls that led to `event`, and remove their cards unless they are expanded. */
    #claimCalls(event) {
      if (INDEPENDENT_KINDS.has(event.kind)) return [];
      const callCards = "call" in event ? [this.#unclaimedCallCards.get(event.call)].filter(Boolean) : [...this.#unclaimedCallCards.values()].filter((card) => card.event.span === event.span);
      for (const card of callCards) {
        this.#unclaimedCallCards.delete(card.event.place);
        if (card.details) continue;
        card.element.remove();
        this.cards.delete(card.event.index);
        this.#elementsByEventIndex.delete(card.event.index);
      }
      return callCards.map((card) => card.event);
    }
    /** Move the cards of one search level under their parents' cards. */
    #extendSearchTree(event) {
      this.#searchTree ??= this.#getSpanContent(event.span).appendChild(
        createElement("ul.tree", { "aria-label": `Search tree, by ${event.by}` })
      );
      const calls = this.#claimCalls(event);
      for (const { id, parent, text, score, kept } of event.candidates) {
        const card = this.#cardsByPlace.get(id);
        if (!card) continue;
        if (!card.childList) {
          const parentList = this.#cardsByPlace.get(parent)?.childList ?? this.#searchTree;
          card.childList = createElement("ul");
          card.calls.push(...calls.filter((call) => getRequestText(call.request).includes(text)));
          card.header.append(createElement("span.value", { title: event.by }, formatScore(score)));
          const listItem = parentList.appendChild(createElement("li", card.element, card.childList));
          this.#elementsByEventIndex.set(card.event.index, listItem);
        }
        if (!kept) {
          card.element.classList.add("pruned");
          card.header.append(createBadge("\u2715 pruned"));
        }
      }
    }
    #toggleDetails(card) {
      const onNoteSaved = () => {
        card.note.textContent = this.#getNote(card.event);
        this.#listeners.onNoteSaved();
      };
      const isExpanding = !card.details;
      card.details?.remove();
      card.details = isExpanding ? card.element.appendChild(createEventDetails(this.#run, card, this.#context, onNoteSaved)) : null;
      card.toggleButton.setAttribute("aria-expanded", String(isExpanding));
      this.#listeners.onSelect(isExpanding ? card.event : null);
    }
    /** Show the responses that are still being generated: { span, purpose, text } by place. */
    updateDrafts(partialResponses) {
      for (const [place, draft] of this.#draftsByPlace) {
        if (place in partialResponses) continue;
        draft.remove();
        this.#draftsByPlace.delete(place);
      }
      for (const [place, { span, purpose, text }] of Object.entries(partialResponses)) {
        if (!this.#draftsByPlace.has(place)) {
          const header = createElement("header", createElement("span.label", purpose));
          const face = createElement("div.face", header, createElement("p.prose"));
          const draft = createElement("article.card.draft", face);
          this.#draftsByPlace.set(place, this.#getSpanContent(span).appendChild(draft));
        }
        replaceContent(this.#draftsByPlace.get(place).querySelector("p"), text);
      }
    }
    /** Hide all but the first `eventCount` events. */
    showFirstEvents(eventCount) {
      for (const [index, element] of this.#elementsByEventIndex) element.hidden = index >= eventCount;
    }
    /** Highlight `card` and scroll to it. */
    revealCard(card) {
      this.element.querySelector(".current")?.classList.remove("current");
      card.element.classList.add("current");
      card.element.scrollIntoView({ block: "nearest" });
    }
    /** Return the cards whose text or calls contain `query`, and dim the others. */
    searchCards(query) {
      const searchText = query.trim().toLowerCase();
      const matchingCards = [];
      for (const card of this.cards.values()) {
        const texts = [
          card.element.textContent,
          ...card.calls.flatMap((call) => [
            getRequestText(call.request),
            getResponseText(call.reply)
          ])
        ];
        const isMatch = texts.some((text) => text.toLowerCase().includes(searchText));
        card.element.classList.toggle("unmatched", !isMatch);
        if (isMatch && searchText) matchingCards.push(card);
      }
      return matchingCards;
    }
  };

  // src/run-panel.js
  var HEADING_KINDS = /* @__PURE__ */ new Set(["started", "analyzed"]);
  function getFinalStatus(endEvent) {
    if (!endEvent) return { state: "truncated" };
    if (endEvent.status !== "failed") return { state: "done" };
    return { state: "failed", label: endEvent.error ?? endEvent.stop_reason };
  }
  var RunPanel = class {
    run = new Run();
    #status = { state: "queued", label: "Waiting for a turn" };
    #visibleEventCount = Infinity;
    #selectedEvent = null;
    #renderedMediaKey = null;
    #charts;
    #player;
    #clock = new Clock();
    #lesson = createElement("div.lesson");
    #heading = createElement("div.heading");
    #result = createElement("div.result");
    #statusLine = createElement("div.state");
    #media = createElement("div.media");
    #answerList = createElement("div.list");
    /**
     * @param {object} context See `Inspector`.
     * @param {Function} onClose Called when the panel's close button is pressed.
     */
    constructor(context, onClose) {
      this.timeline = new Timeline(this.run, context, {
        onSelect: (event) => this.#selectEvent(event),
        onNoteSaved: () => this.#renderLesson()
      });
      this.#charts = new ChartGroup(RUN_CHARTS, context.loadPlotly);
      this.#player = new Player(this.timeline, (eventCount, card) => this.#seek(eventCount, card));
      const downloadTrace = () => downloadText(`${this.run.fileName}.jsonl`, this.run.toJsonLines(), "application/jsonl");
      this.element = createElement(
        "section.pane.empty-run",
        this.#lesson,
        createElement(
          "header.overview",
          this.#heading,
          this.#result,
          createButton("\u2715", onClose, "button.close", { "aria-label": "Close this run" })
        ),
        this.#statusLine,
        createElement(
          "div.toolbar",
          this.#player.element,
          this.#createSearchBox(),
          createButton("Download trace", downloadTrace)
        ),
        createElement(
          "div.body",
          createElement("div.sidebar", this.#media, this.#answerList, this.#charts.element),
          this.timeline.element
        )
      );
    }
    get isBusy() {
      return ["queued", "running"].includes(this.#status.state);
    }
    /**
     * Show the run's latest state. New tokens alone do not render the overview again.
     * @param {object} runState `log`: all JSON Lines so far. `live`: the partial responses by place.
     *   `status`: { state, label, share }, or null once the log itself tells how the run ended.
     * @returns {boolean} Whether an event was added or the state changed.
     */
    update({ log, live = {}, status }) {
      const newEvents = log ? this.run.readLog(log) : [];
      for (const event of newEvents) this.timeline.addEvent(event);
      this.timeline.updateDrafts(live);
      const previousState = this.#status.state;
      this.#setStatus(status ?? getFinalStatus(this.run.endEvent));
      const hasChanged = newEvents.length > 0 || previousState !== this.#status.state;
      if (!this.run.startEvent || !hasChanged) return false;
      if (newEvents.some((event) => HEADING_KINDS.has(event.kind))) {
        this.element.classList.remove("empty-run");
        replaceContent(this.#heading, createHeading(this.run));
        this.#renderLesson();
      }
      this.#player.resetSlider();
      this.#renderState();
      return true;
    }
    /** Remove the panel, and stop its timers and observers. */
    dispose() {
      this.#clock.setRunning(false);
      this.#player.pause();
      this.#charts.dispose();
      this.run.dispose();
      this.element.remove();
    }
    #setStatus(status) {
      const previousStatus = this.#status;
      this.#status = status;
      if (status.state !== previousStatus.state) this.#clock.setRunning(false);
      this.#clock.setRunning(this.isBusy);
      const isUnchanged = JSON.stringify(status) === JSON.stringify(previousStatus);
      if (!isUnchanged || !this.#statusLine.hasChildNodes()) {
        replaceContent(this.#statusLine, createStatusLine(status, this.#clock.element));
      }
      this.element.classList.toggle("busy", this.isBusy);
    }
    #renderState() {
      const state = this.run.getState(this.#visibleEventCount);
      const isReplaying = this.#visibleEventCount < this.run.events.length;
      const wereConcernsOpen = this.#result.querySelector("details")?.open;
      const stateName = isReplaying ? "replaying" : this.#status.state;
      replaceContent(this.#result, createResult(this.run, state, stateName));
      if (wereConcernsOpen) this.#result.querySelector("details")?.setAttribute("open", "");
      replaceContent(this.#answerList, createAnswerList(this.run, state));
      const focusEvent = this.#selectedEvent ?? state.focusEvent;
      const mediaKey = `${focusEvent?.index}/${this.run.images.size}`;
      if (mediaKey !== this.#renderedMediaKey) {
        replaceContent(this.#media, createMediaPanel(this.run, focusEvent));
        this.#renderedMediaKey = mediaKey;
      }
      this.#charts.update(state);
    }
    #selectEvent(event) {
      this.#selectedEvent = event;
      this.#renderState();
    }
    #seek(eventCount, card) {
      this.#visibleEventCount = eventCount;
      this.timeline.showFirstEvents(eventCount);
      if (card) this.timeline.revealCard(card);
      this.#renderState();
    }
    // The notes on the run's first and last events are a lesson's introduction and its exercise.
    #renderLesson() {
      const { title, notes } = this.run.header;
      const introduction = notes[0];
      const exercise = notes[this.run.endEvent?.index];
      const cardsWithNotes = [...this.timeline.cards.values()].filter(
        ({ event }) => notes[event.index]
      );
      const seekToNextNote = () => {
        const startIndex = Number.isFinite(this.#visibleEventCount) ? this.#visibleEventCount : 0;
        this.#player.seekToCard(cardsWithNotes.find(({ event }) => event.index >= startIndex));
      };
      replaceContent(
        this.#lesson,
        Boolean(title || introduction) && createElement(
          "div",
          createElement("h2", title),
          introduction && createElement("p", introduction),
          exercise && createElement("p", createElement("b", "Try it: "), exercise)
        ),
        cardsWithNotes.length > 0 && createButton("Next note \u203A", seekToNextNote)
      );
    }
    #createSearchBox() {
      let matchingCards = [];
      let nextIndex = 0;
      const matchCount = createElement("output.aside");
      const input = createElement("input", {
        type: "search",
        placeholder: "Search",
        "aria-label": "Search this run",
        oninput: () => {
          matchingCards = this.timeline.searchCards(input.value);
          nextIndex = 0;
          matchCount.textContent = input.value.trim() ? formatCount(matchingCards.length, "step") : "";
        },
        onkeydown: ({ key }) => {
          if (key !== "Enter" || !matchingCards.length) return;
          this.timeline.revealCard(matchingCards[nextIndex]);
          nextIndex = (nextIndex + 1) % matchingCards.length;
        }
      });
      return createElement("div.search", input, matchCount);
    }
  };

  // src/inspector.js
  var EMPTY_MESSAGE = "Nothing is open. Choose an image and press Run, pick a lesson, or open a saved trace.";
  var Inspector = class {
    #context;
    #element;
    #panelsByKey = /* @__PURE__ */ new Map();
    #batchId = null;
    #stoppedBatchIds = /* @__PURE__ */ new Set();
    #isCancelled = false;
    #message = createElement("div");
    #comparison = createElement("div.comparison");
    #panelContainer = createElement("div.panes");
    /**
     * @param {Element} host The element that gets the shadow root.
     * @param {object} context `styles`, `maxSideByDetail` and `choiceLetters`, which Python supplies,
     *   and `loadPlotly()`. Only the app adds `maxRuns`, `forkRun(run, place, text)`,
     *   `parseTraces(namedTexts)` and `exportPage(logs)`.
     */
    constructor(host, context) {
      this.#context = context;
      this.#element = createElement(
        "div.inspector",
        context.parseTraces && this.#createFileButtons(),
        this.#message,
        this.#comparison,
        this.#panelContainer
      );
      mountInShadowRoot(host, context.styles, this.#element);
      this.#renderPanels();
    }
    get #panels() {
      return [...this.#panelsByKey.values()];
    }
    /**
     * Show a batch of runs. A later state with the same `id` updates it.
     * @param {?object} state { id, runs, beside } or { id, error }. With `beside`, a new batch is
     *   added to the open runs. `RunPanel.update` describes the items of `runs`.
     */
    show(state) {
      if (!state?.id || this.#stoppedBatchIds.has(state.id)) return;
      if (state.error) return this.#showError(state.error);
      const isNewBatch = state.id !== this.#batchId;
      if (isNewBatch) {
        this.#stopBatch();
        this.#batchId = state.id;
        this.#limitPanelCount(state.beside ? this.#context.maxRuns - state.runs.length : 0);
      }
      const changes = state.runs.map((runState, index) => {
        const key = `${state.id}/${index}`;
        if (isNewBatch) {
          this.#panelsByKey.set(key, new RunPanel(this.#context, () => this.#closePanel(key)));
        }
        return this.#panelsByKey.get(key)?.update(runState);
      });
      if (isNewBatch || changes.some(Boolean)) this.#renderPanels();
    }
    /** Show that a request is queued, until the server sends its first state. */
    showQueued() {
      this.#isCancelled = false;
      if (this.#panels.some((panel) => panel.isBusy)) return;
      replaceContent(this.#message, createBusyMessage("Queued: waiting for a turn"));
      this.scrollIntoView();
    }
    /** Show that the request failed, unless it was cancelled: Gradio reports that as a failure too. */
    showRequestFailure() {
      if (this.#isCancelled) return;
      this.#stopBatch();
      this.#showError("The app cannot be reached, or its queue is full; try again in a moment.");
    }
    /** Mark the runs in progress as stopped, and ignore further states of their batch. */
    cancel() {
      this.#isCancelled = true;
      this.#stopBatch();
    }
    /** Scroll to the inspector, unless its top is in the upper half of the viewport. */
    scrollIntoView() {
      const { top } = this.#element.getBoundingClientRect();
      if (top > innerHeight / 2 || top < 0) this.#element.scrollIntoView();
    }
    #showError(message) {
      replaceContent(this.#message, createErrorMessage(message));
    }
    #stopBatch() {
      replaceContent(this.#message);
      this.#stoppedBatchIds.add(this.#batchId);
      for (const panel of this.#panels) {
        if (panel.isBusy) panel.update({ status: { state: "stopped" } });
      }
    }
    #limitPanelCount(maxCount) {
      const [firstKey, ...otherKeys] = this.#panelsByKey.keys();
      for (const key of [...otherKeys, firstKey]) {
        if (this.#panelsByKey.size > maxCount) this.#closePanel(key);
      }
    }
    #closePanel(key) {
      this.#panelsByKey.get(key).dispose();
      this.#panelsByKey.delete(key);
      this.#renderPanels();
    }
    #renderPanels() {
      const panels = this.#panels;
      const container = this.#panelContainer;
      this.#element.dataset.count = panels.length;
      container.querySelector(".empty")?.remove();
      container.append(...panels.map(({ element }) => element).filter((node) => !node.parentNode));
      if (!panels.length) container.append(createElement("p.empty", EMPTY_MESSAGE));
      replaceContent(this.#comparison, createComparison(panels));
    }
    #createFileButtons() {
      const fileInput = createElement("input", {
        type: "file",
        accept: ".jsonl",
        multiple: "",
        hidden: "",
        // The input is cleared so that choosing the same file again fires another change event.
        onchange: () => this.#openTraces([...fileInput.files]).finally(() => {
          fileInput.value = "";
        })
      });
      return createElement(
        "div.files",
        fileInput,
        createButton("Open traces", () => fileInput.click()),
        createButton("Export page", () => this.#exportPage(), "button.export")
      );
    }
    async #openTraces(files) {
      const { maxRuns, parseTraces } = this.#context;
      if (files.length > maxRuns) return this.#showError(`Open at most ${maxRuns} traces at once.`);
      const namedTexts = await Promise.all(files.map(async (file) => [file.name, await file.text()]));
      const hasOnlyLessons = this.#panels.every((panel) => panel.run.header?.title);
      this.show({ ...await parseTraces(namedTexts), beside: !hasOnlyLessons });
    }
    async #exportPage() {
      const runs = this.#panels.map((panel) => panel.run).filter((run) => run.startEvent);
      const { page, error } = await this.#context.exportPage(runs.map((run) => run.toJsonLines()));
      if (error) this.#showError(error);
      else downloadText(`${runs[0].fileName}.html`, page, "text/html");
    }
  };

  // src/report-charts.js
  var LIGHT_BLUE = "#56b4e9";
  var STRATEGY_COLORS = [...COLORS, LIGHT_BLUE, GRAY];
  var BEHAVIOR_COLORS = {
    contaminated: COLORS[1],
    collapsed: GRAY,
    passive: LIGHT_BLUE,
    explicit: COLORS[0]
  };
  var MAX_STRATEGY_LABEL_LENGTH = 44;
  var PERCENT_AXIS = { tickformat: ".0%", zeroline: false };
  var LEGEND = {
    orientation: "h",
    y: -0.14,
    yanchor: "top",
    itemsizing: "constant",
    traceorder: "normal"
  };
  var getStrategyResults = (summary) => Object.entries(summary.strategies).map(([name, result], index) => ({
    ...result,
    name: formatChartLabel(name, MAX_STRATEGY_LABEL_LENGTH),
    marker: {
      color: STRATEGY_COLORS[index % STRATEGY_COLORS.length],
      symbol: MARKER_SYMBOLS[index % MARKER_SYMBOLS.length],
      size: 9
    }
  }));
  var addLegend = (figure) => ({
    height: 270 + 12 * figure.data.length,
    showlegend: true,
    legend: LEGEND,
    ...figure
  });
  function createCostFigure(summary) {
    const results = getStrategyResults(summary).filter(
      ({ seconds, interval }) => seconds !== null && interval
    );
    if (summary.kind !== "accuracy" || !results.length) return null;
    const data = results.map(({ name, marker, seconds, accuracy, interval: [low, high] }) => ({
      name,
      marker,
      mode: "markers",
      x: [seconds],
      y: [accuracy],
      error_y: {
        array: [high - accuracy],
        arrayminus: [accuracy - low],
        color: marker.color,
        thickness: 1,
        width: 0
      }
    }));
    const xaxis = { ticksuffix: " s", rangemode: "tozero", zeroline: false };
    return addLegend({ data, xaxis, yaxis: PERCENT_AXIS });
  }
  function createCalibrationFigure(summary) {
    const results = getStrategyResults(summary).filter((result) => result.calibration);
    if (!results.length) return null;
    const data = results.map(({ name, marker, calibration: { n: answerCount, bins } }) => ({
      name,
      mode: "markers",
      // A marker's area grows with the number of answers in its bin.
      marker: {
        ...marker,
        size: bins.map((bin) => 4 + 14 * Math.sqrt(bin.n / answerCount)),
        line: { width: 0 }
      },
      x: bins.map((bin) => bin.confidence),
      y: bins.map((bin) => bin.accuracy)
    }));
    const axis = { ...PERCENT_AXIS, range: [-0.05, 1.05] };
    const shapes = [{ type: "line", x0: 0, y0: 0, x1: 1, y1: 1, line: REFERENCE_LINE }];
    return addLegend({ data, shapes, xaxis: axis, yaxis: axis });
  }
  function createBehaviorFigure(summary) {
    const results = getStrategyResults(summary).filter((result) => result.n > 0).reverse();
    if (summary.kind !== "inertia" || !results.length) return null;
    const data = Object.entries(BEHAVIOR_COLORS).map(([behavior, color]) => ({
      name: behavior,
      type: "bar",
      orientation: "h",
      marker: { color },
      y: results.map((result) => `${result.name} `),
      x: results.map((result) => result.behaviours[behavior])
    }));
    const height = 100 + 34 * results.length;
    return addLegend({ data, height, barmode: "stack", bargap: 0.4, xaxis: PERCENT_AXIS });
  }
  var REPORT_CHARTS = [
    { title: "Accuracy against seconds a question", createFigure: createCostFigure },
    { title: "Accuracy against confidence", createFigure: createCalibrationFigure },
    { title: "What followed the error", createFigure: createBehaviorFigure }
  ];

  // src/report-tables.js
  var VERDICT_CLASSES = { better: "good", worse: "bad", inconclusive: "" };
  function renderNumber({ value, decimals, interval, is_signed }) {
    const text = formatNumber(value, decimals, is_signed);
    if (!interval) return text;
    const [low, high] = interval.map((bound) => formatNumber(bound, 0, is_signed));
    return [createElement("b", text), " ", createElement("small", `${low} to ${high}`)];
  }
  function renderCell(cell) {
    if (cell === null) return MISSING_VALUE;
    if (typeof cell === "string") return cell;
    if (cell.type === "verdict") return createBadge(cell.label, VERDICT_CLASSES[cell.code]);
    return cell.type === "ratio" ? `${cell.count} of ${cell.total}` : renderNumber(cell);
  }
  var createScrollingTable = (columnNames, rows) => createElement("div.table-container", createTable(columnNames, rows));
  function createTableSection({ title, note, rows }, isOpen) {
    const columnNames = Object.keys(rows[0]);
    const cells = rows.map((row) => columnNames.map((name) => renderCell(row[name])));
    return createElement(
      "details.section",
      { open: isOpen ? "" : null },
      createElement("summary", createElement("h3", title)),
      createScrollingTable(columnNames, cells),
      note && createElement("p.aside", note)
    );
  }

  // src/report-questions.js
  var INITIAL_ROW_COUNT = 25;
  var ROW_COUNT_INCREMENT = 100;
  var FILTERS = [
    { value: "", label: "All questions" },
    { value: "corrected", label: "Mended" },
    { value: "regressed", label: "Broken" },
    { value: "incorrect", label: "Any wrong" },
    { value: "unanswered", label: "Failed or unparsed" }
  ];
  function createAnswerCell(question, strategy, baseline, openRuns) {
    const run = question.runs[strategy];
    if (!run) return "";
    const text = run.error ? "failed" : run.answer ?? "no answer";
    const annotation = run.error ?? run.behavior;
    const arms = [.../* @__PURE__ */ new Set([baseline, strategy])].filter((name) => question.runs[name]);
    const openTraces = () => openRuns({ item: question.item, case: question.case, arms });
    return [
      run.is_correct !== null && createElement(
        `span.sign.${getStatusClass(run.is_correct)}`,
        `${getStatusSymbol(run.is_correct)} `
      ),
      openRuns ? createButton(text, openTraces, "button.link") : text,
      annotation && createElement("small.annotation", annotation)
    ];
  }
  function createQuestionTable(questions, baseline, openRuns) {
    const strategies = [...new Set(questions.flatMap((question) => Object.keys(question.runs)))];
    const tableContainer = createElement("div");
    const filterSelect = createElement(
      "select",
      { "aria-label": "Which questions", onchange: () => renderRows() },
      FILTERS.map(({ value, label }) => createElement("option", { value }, label))
    );
    const searchInput = createElement("input", {
      type: "search",
      placeholder: "Search",
      "aria-label": "Search the questions",
      oninput: () => renderRows()
    });
    const isMatch = ({ tags, text, item }) => (!filterSelect.value || tags.includes(filterSelect.value)) && `${text} ${item}`.toLowerCase().includes(searchInput.value.toLowerCase());
    const createCells2 = (question) => [
      [
        createElement("span.asked", { dir: "auto" }, question.text),
        createElement("small", `${question.item} ${question.case}`)
      ],
      question.known,
      ...strategies.map((strategy) => createAnswerCell(question, strategy, baseline, openRuns))
    ];
    function renderRows(maxRowCount = INITIAL_ROW_COUNT) {
      const matches = questions.filter(isMatch);
      const rows = matches.slice(0, maxRowCount).map(createCells2);
      replaceContent(
        tableContainer,
        createScrollingTable(["Question", "Known", ...strategies], rows),
        createElement("p.aside", formatCount(matches.length, "row"), " "),
        matches.length > maxRowCount && createButton("Show more", () => renderRows(maxRowCount + ROW_COUNT_INCREMENT))
      );
    }
    renderRows();
    const hint = openRuns && createElement("span.aside", "Click an answer to open its trace.");
    return createElement(
      "div.section.questions",
      createElement("div.filters", createElement("h3", "Questions"), filterSelect, searchInput, hint),
      tableContainer
    );
  }

  // src/report-view.js
  var EMPTY_MESSAGE2 = "Does a strategy help, and at what cost? Press Evaluate to try the examples, or bring your own questions.";
  var ReportView = class {
    #charts;
    #openRuns;
    #clock = new Clock();
    #message = createElement("div");
    #body = createElement("div");
    /**
     * @param {Element} host The element that gets the shadow root.
     * @param {object} context `styles` and `loadPlotly()`. Only the app adds `openRuns(selection)`.
     */
    constructor(host, { styles, loadPlotly, openRuns }) {
      this.#openRuns = openRuns;
      this.#charts = new ChartGroup(REPORT_CHARTS, loadPlotly);
      const content = [{ "data-count": 1 }, this.#message, this.#body];
      mountInShadowRoot(host, styles, createElement("div.inspector.report", content));
    }
    /** Show that a request is queued, until the server sends its first state. */
    showQueued() {
      this.show({ status: "Queued: waiting for a turn" });
    }
    /** Show `state`: a report, { status, share } while a job runs, { error }, or null. */
    show(state) {
      const { error, status, share } = state ?? {};
      this.#clock.setRunning(Boolean(status));
      replaceContent(
        this.#message,
        error && createErrorMessage(error),
        status && createBusyMessage(status, share, this.#clock.element)
      );
      if (!state) replaceContent(this.#body, createElement("p.empty", EMPTY_MESSAGE2));
      else if (state.tables) this.#renderReport(state);
      else if (status) replaceContent(this.#body);
    }
    #renderReport({ summary, headline, failures, tables, questions }) {
      const [mainTable, ...otherTables] = tables;
      replaceContent(
        this.#body,
        createElement(
          "section.sheet",
          createElement("h2", summary.kind === "inertia" ? "Textual inertia" : "Does it help?"),
          createElement("p.aside", headline),
          failures && createElement("p.status.failures", failures),
          createTableSection(mainTable, true),
          this.#charts.element,
          otherTables.map((table, index) => createTableSection(table, index === 0)),
          createQuestionTable(questions, summary.baseline, this.#openRuns)
        )
      );
      this.#charts.update(summary);
    }
  };

  // src/gradio.js
  var REQUEST_FAILED_MESSAGE = "The app cannot be reached, or the traces are too large for this site.";
  var COMMANDS = {
    wait: (view) => view.showQueued(),
    lose: (view) => view.showRequestFailure(),
    stop: (view) => view.cancel(),
    reveal: (view) => view.scrollIntoView()
  };
  async function resolveOrReportFailure(request) {
    const result = await request.catch(console.error);
    return result ?? { id: `failed-${Date.now()}`, error: REQUEST_FAILED_MESSAGE };
  }
  var GradioViews = class {
    #settings;
    #viewsByName = /* @__PURE__ */ new Map();
    #plotlyPromise = null;
    /** @param {object} settings Python's part of the views' context, and `plotlyPath`. */
    constructor(settings) {
      this.#settings = settings;
    }
    mountInspector(name, component) {
      const { server, emit } = component;
      this.#mountView(name, Inspector, component, {
        parseTraces: (files) => resolveOrReportFailure(server.open_traces({ files })),
        exportPage: (logs) => resolveOrReportFailure(server.export_page({ logs })),
        forkRun: (run, place, text) => {
          this.sendCommand(name, "wait");
          emit({ log: run.toJsonLines(), place, text });
        }
      });
    }
    mountReport(name, component) {
      this.#mountView(name, ReportView, component, { openRuns: component.emit });
    }
    /** Run `command` on the view `name`. A view in a tab that was never shown is not mounted. */
    sendCommand(name, command) {
      const view = this.#viewsByName.get(name);
      if (view) COMMANDS[command](view);
    }
    #mountView(name, ViewClass, { element, props, watch }, actions) {
      const context = { ...this.#settings, ...actions, loadPlotly: () => this.#loadPlotly() };
      const view = new ViewClass(element.querySelector(".inspector-host"), context);
      this.#viewsByName.set(name, view);
      view.show(props.value);
      watch("value", () => view.show(props.value));
    }
    #loadPlotly() {
      this.#plotlyPromise ??= new Promise((resolve) => {
        const src = `${window.gradio_config.root.replace(/\/$/, "")}/${this.#settings.plotlyPath}`;
        document.head.append(createElement("script", { src, onload: () => resolve(window.Plotly) }));
      });
      return this.#plotlyPromise;
    }
  };
  return __toCommonJS(src_exports);
})();
/* This file includes part of the npm package diff:

BSD 3-Clause License

Copyright (c) 2009-2015, Kevin Decker <kpdecker@gmail.com>
All rights reserved.

Redistribution and use in source and binary forms, with or without
modification, are permitted provided that the following conditions are met:

1. Redistributions of source code must retain the above copyright notice, this
   list of conditions and the following disclaimer.

2. Redistributions in binary form must reproduce the above copyright notice,
   this list of conditions and the following disclaimer in the documentation
   and/or other materials provided with the distribution.

3. Neither the name of the copyright holder nor the names of its
   contributors may be used to endorse or promote products derived from
   this software without specific prior written permission.

THIS SOFTWARE IS PROVIDED BY THE COPYRIGHT HOLDERS AND CONTRIBUTORS "AS IS"
AND ANY EXPRESS OR IMPLIED WARRANTIES, INCLUDING, BUT NOT LIMITED TO, THE
IMPLIED WARRANTIES OF MERCHANTABILITY AND FITNESS FOR A PARTICULAR PURPOSE ARE
DISCLAIMED. IN NO EVENT SHALL THE COPYRIGHT HOLDER OR CONTRIBUTORS BE LIABLE
FOR ANY DIRECT, INDIRECT, INCIDENTAL, SPECIAL, EXEMPLARY, OR CONSEQUENTIAL
DAMAGES (INCLUDING, BUT NOT LIMITED TO, PROCUREMENT OF SUBSTITUTE GOODS OR
SERVICES; LOSS OF USE, DATA, OR PROFITS; OR BUSINESS INTERRUPTION) HOWEVER
CAUSED AND ON ANY THEORY OF LIABILITY, WHETHER IN CONTRACT, STRICT LIABILITY,
OR TORT (INCLUDING NEGLIGENCE OR OTHERWISE) ARISING IN ANY WAY OUT OF THE USE
OF THIS SOFTWARE, EVEN IF ADVISED OF THE POSSIBILITY OF SUCH DAMAGE.
*/
