// Zoom and drag by mouse, touch, keyboard or buttons.

import { html } from "./elements.js";
import { distance } from "./labels.js";

const STEP = 1.5;
const DEEPEST = 200;
const SLIP = 4; // Pixels that a click may move before it is a drag.

export const HOME = { scale: 1, x: 0, y: 0 };

/**
 * Keep `camera` up to date, call `draw` at each change, and return the buttons.
 * The camera's x and y are in pixels from the middle of the surface.
 */
export function zoomable(surface, camera, draw) {
  const pointers = new Map();
  let travelled = 0;

  function move(dx, dy, factor = 1, about = HOME) {
    const by = Math.min(Math.max(camera.scale * factor, 0.5), DEEPEST) / camera.scale;
    camera.scale *= by;
    camera.x = about.x + (camera.x - about.x) * by + dx;
    camera.y = about.y + (camera.y - about.y) * by + dy;
    draw();
  }

  function place({ clientX, clientY }) {
    const { x, y, width, height } = surface.getBoundingClientRect();
    return { x: clientX - x - width / 2, y: clientY - y - height / 2 };
  }

  const keys = {
    "+": () => move(0, 0, STEP),
    "=": () => move(0, 0, STEP),
    "-": () => move(0, 0, 1 / STEP),
    0: () => draw(Object.assign(camera, HOME)),
    ArrowLeft: () => move(40, 0),
    ArrowRight: () => move(-40, 0),
    ArrowUp: () => move(0, 40),
    ArrowDown: () => move(0, -40),
  };
  const listeners = {
    keydown(event) {
      if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    },
    wheel(event) {
      event.preventDefault();
      move(0, 0, Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), place(event));
    },
    pointerdown(event) {
      if (event.isPrimary) pointers.clear();
      pointers.set(event.pointerId, place(event));
      travelled = 0;
    },
    pointermove(event) {
      const [from, to] = [pointers.get(event.pointerId), place(event)];
      if (!from || event.buttons !== 1) return;
      pointers.set(event.pointerId, to);
      travelled += distance(from, to);
      // A captured pointer clicks the surface, so a drag that began on a word does not pick it.
      if (travelled > SLIP) surface.setPointerCapture(event.pointerId);
      const other = [...pointers.values()].find((point) => point !== to);
      if (other) move(0, 0, distance(to, other) / distance(from, other) || 1, other);
      else move(to.x - from.x, to.y - from.y);
    },
    pointerup: (event) => pointers.delete(event.pointerId),
  };
  for (const entry of Object.entries(listeners))
    surface.addEventListener(...entry, { passive: false });

  const button = (key, label, sign) =>
    html("button", { type: "button", "aria-label": label, title: label, onclick: keys[key] }, sign);
  return html(
    "div",
    { class: "zoom" },
    button("+", "Zoom in", "+"),
    button("-", "Zoom out", "−"),
    button(0, "Fit", "⌂"),
  );
}
