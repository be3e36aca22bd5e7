// Small tools for the page. Text always goes in as text nodes, never as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Sets attributes; null removes one. */
export const set = (element, attributes) => filled(element, attributes, []);

export const icon = (outline) =>
  svg("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: outline }));

export const iconButton = (name, outline, onclick) =>
  html("button", { type: "button", title: name, "aria-label": name, onclick }, icon(outline));

export const swatch = (colour) => html("i", { class: "swatch", style: `background: ${colour}` });

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
