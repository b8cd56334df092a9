// Installs linkedom's DOM, and stubs for the browser interfaces that need a layout engine.
import { parseHTML } from "linkedom";

const { document, Element, Event, Node } = parseHTML("<!doctype html><html><body></body></html>");
Element.prototype.scrollIntoView = () => {};

Object.assign(globalThis, {
  document,
  Event,
  Node,
  getSelection: () => ({ type: "None" }),
  ResizeObserver: class {
    observe() {}
    disconnect() {}
  },
});
