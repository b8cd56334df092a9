// The bundle's entry point. Its exports are the properties of the script's `hgivr` variable.
export { GradioViews } from "./gradio.js";
export { Inspector } from "./inspector.js";
export { ReportView } from "./report-view.js";
