// What the colours mean, and the tooltip that spells a node out.

import { clamp, html, swatch } from "./dom.js";

const MOST_CLASSES_LISTED = 12;

/** `onPoint` gets the class under the pointer or the keyboard's focus, and null when it leaves. */
export function legendItems({ classes, legend }, answered, onPoint) {
  const labels = legend.filter((label) => classes.length <= MOST_CLASSES_LISTED || answered.has(label));
  const items = labels.slice(0, MOST_CLASSES_LISTED).map((label) => {
    const { name, colour } = classes[label];
    const [enter, leave] = [() => onPoint(label), () => onPoint(null)];
    const pointing = { onpointerenter: enter, onpointerleave: leave, onfocus: enter, onblur: leave };
    return html("li", { "data-class": label, tabindex: 0, title: name, ...pointing }, swatch(colour), name);
  });
  const rest = classes.length - items.length;
  return [
    html("li", { class: "faint" }, "The model's answers:"),
    ...items,
    rest ? html("li", {}, `and ${rest} more`) : "",
  ];
}

export class Tooltip {
  element = html("div", { class: "tooltip", role: "tooltip", hidden: "" });

  show(node, classes, note, beside) {
    const mix = node.mix.map(([label, share]) =>
      html("li", {}, swatch(classes[label].colour), classes[label].name, html("b", {}, share)),
    );
    this.element.replaceChildren(
      html("p", {}, node.summary, " While the tree grew, the model answered:"),
      html("ul", {}, ...mix),
      ...[note, node.stop, node.svg.includes("…") && node.title, ...node.footnotes]
        .filter(Boolean)
        .map((text) => html("p", {}, text)),
    );
    this.element.hidden = false;

    const [frame, card] = [this.element.offsetParent.getBoundingClientRect(), beside.getBoundingClientRect()];
    const { offsetWidth: width, offsetHeight: height } = this.element;
    const left = card.right + width + 8 < frame.right ? card.right + 8 : card.left - width - 8;
    this.element.style.left = `${clamp(left - frame.left, 0, frame.width - width)}px`;
    this.element.style.top = `${clamp(card.top - frame.top, 0, frame.height - height)}px`;
  }

  hide() {
    this.element.hidden = true;
  }
}
