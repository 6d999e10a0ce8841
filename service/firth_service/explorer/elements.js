// Build elements. Strings only ever become text nodes or attribute values, never markup.

export const html = (tag, ...rest) => filled(document.createElement(tag), ...rest);

export const svg = (tag, ...rest) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

/** Set attributes. `on…` adds a listener, `style` takes an object, and false leaves one out. */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style")
      for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (value === false || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  return element;
}

/** Replace an element's children. Arrays are flattened, and false is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

const filled = (element, attributes = {}, ...children) => fill(set(element, attributes), children);

/** A word, set apart so that one written right to left does not reorder its surroundings. */
export const term = (word) => html("bdi", { class: "term" }, word);

export const card = (kind, title, ...children) =>
  html("section", { class: `card ${kind}` }, title && html("h2", {}, title), children);

export const note = (...children) => html("p", { class: "note" }, children);

export const decimal = (score, digits = 3) =>
  score
    .toFixed(digits)
    .replace(/^-(?=[0.]+$)/, "")
    .replace("-", "−");

export const score = (value) => html("span", { class: "score" }, decimal(value));
