// The buttons above the tree.

import { html, iconButton } from "./dom.js";

export function toolsFor(view) {
  return html(
    "div",
    { class: "tools" },
    iconButton("Zoom out", "M3 8h10", () => view.zoom(-1)),
    iconButton("Zoom in", "M3 8h10M8 3v10", () => view.zoom(1)),
    iconButton("Fit", "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10", () => view.fit()),
    iconButton("Unfold all", "M8 2v4M8 6L4 9v5M8 6l4 3v5M4 10l-2.5 4M12 10l2.5 4", () => view.unfoldAll()),
    iconButton("Reset view", "M3.2 6A5.2 5.2 0 1 1 3 9.5M2.5 2.5V6.3h3.8", () => view.reset()),
  );
}
