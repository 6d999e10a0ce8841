// A labelled scatter plot, with lines and arrows between its points.

import { fill, html, set, svg } from "./elements.js";
import { along, distance, placeLabels } from "./labels.js";
import { HOME, zoomable } from "./zooming.js";

const LONGEST_LABEL = 32;
const MARGIN = 50;

let last = {}; // A plot that is drawn again with the same `name` keeps its zoom.

/**
 * `points` are `{word, x, y, kind, title, strength, onclick}`, the most important first.
 * `links` are `{from, to, kind, arrow}`. `ends` names the sides of a plot whose origin matters, and
 * whose axes each have their own scale; without it, distances are true in every direction.
 */
export function plot({ name, description, points, links = [], ends }) {
  if (last.name !== name) last = { name, camera: { ...HOME } };
  const { camera } = last;
  const marks = points.map(mark);
  const lines = svg("g");
  const surface = svg(
    "svg",
    { tabindex: 0, role: "img", "aria-label": description, "data-focus": "plot" },
    lines,
    marks.map(({ group }) => group).reverse(),
  );
  const hint = html("span", { class: "hint note" }, "Zoom in for more labels");
  const overlays = [
    hint,
    zoomable(surface, camera, draw),
    ...Object.entries(ends ?? {}).map(([side, text]) =>
      html("span", { class: `end ${side}` }, text),
    ),
  ];

  function draw() {
    const frame = surface.getBoundingClientRect();
    if (!frame.width) return;
    const onScreen = projector(
      ends ? fitted([...points, HOME], frame) : bestTurned(points, frame),
      frame,
      camera,
    );
    const segments = links.map((link) => ({
      ...link,
      from: onScreen(link.from),
      to: onScreen(link.to),
    }));
    const origin = onScreen(HOME);
    const guides =
      ends &&
      svg("path", {
        class: "guide",
        d: `M0 ${origin.y}H${frame.width}M${origin.x} 0V${frame.height}`,
      });
    fill(lines, guides, segments.map(line));
    const obstacles = overlays
      .map((overlay) => overlay.getBoundingClientRect())
      .map(({ x, y, width, height }) => ({ x: x - frame.x, y: y - frame.y, width, height }));
    const sized = marks.map((mark, i) => {
      mark.size ??= mark.label.getBBox();
      return { ...onScreen(points[i]), width: mark.size.width + 4, height: mark.size.height + 1 };
    });
    const boxes = placeLabels(sized, frame, [
      ...obstacles,
      ...segments.flatMap(({ from, to }) => along(from, to)),
    ]);
    marks.forEach((mark, i) => move(mark, sized[i], boxes[i]));
    const inView = ({ x, y }) => x > 0 && y > 0 && x < frame.width && y < frame.height;
    hint.classList.toggle(
      "needed",
      sized.some((point, i) => inView(point) && !boxes[i]),
    );
    surface.classList.toggle("zoomed", camera.scale > 1);
  }

  const observer = new ResizeObserver(() => (surface.isConnected ? draw() : observer.disconnect()));
  observer.observe(surface);
  return html("div", { class: "plot" }, surface, overlays);
}

const turned = ({ x, y }, turn) => ({
  x: x * Math.cos(turn) - y * Math.sin(turn),
  y: x * Math.sin(turn) + y * Math.cos(turn),
});

/** The middle and the scale, in each direction, at which the points fill the frame. */
function fitted(points, { width, height }, turn = 0) {
  const span = (axis, pixels) => {
    const values = points.map((point) => turned(point, turn)[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { middle: (low + high) / 2, scale: (pixels - 2 * MARGIN) / Math.max(high - low, 1e-3) };
  };
  return { x: span("x", width), y: span("y", height), turn };
}

/** Turning keeps every distance, so take the turn at which the points can be drawn largest. */
function bestTurned(points, frame) {
  const fits = Array.from({ length: 12 }, (_, i) => fitted(points, frame, (i * Math.PI) / 12));
  for (const { x, y } of fits) x.scale = y.scale = Math.min(x.scale, y.scale);
  return fits.reduce((best, fit) => (fit.x.scale > best.x.scale ? fit : best));
}

const projector =
  ({ x, y, turn }, { width, height }, camera) =>
  (point) => ({
    x: width / 2 + camera.x + (turned(point, turn).x - x.middle) * x.scale * camera.scale,
    y: height / 2 + camera.y - (turned(point, turn).y - y.middle) * y.scale * camera.scale,
  });

function mark({ word, kind = "", title = word, strength = 1, onclick }) {
  const letters = [...word];
  const text =
    letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join("")}…` : word;
  const [leader, dot, label] = [
    svg("path", { class: "leader" }),
    svg("circle"),
    svg("text", {}, text),
  ];
  set(dot, { r: kind ? 5.5 : 4 });
  const group = svg(
    "g",
    { class: `point ${kind}`, style: { "--strength": strength }, onclick },
    svg("title", {}, title),
    leader,
    dot,
    label,
  );
  return { group, leader, dot, label };
}

function move({ leader, dot, label, size }, { x, y }, box) {
  set(dot, { cx: x, cy: y });
  set(
    label,
    box
      ? { x: box.x + 2 - size.x, y: box.y - size.y, visibility: false }
      : { visibility: "hidden" },
  );
  set(leader, { d: box?.far ? `M${x} ${y}L${box.anchor.x} ${box.anchor.y}` : false });
}

function line({ from, to, kind, arrow }) {
  const turn = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  const length = Math.max(distance(from, to) - (arrow ? 16 : 0), 0);
  return svg(
    "g",
    { class: `link ${kind}`, transform: `translate(${from.x} ${from.y}) rotate(${turn})` },
    svg("path", { d: `M0 0H${length}` }),
    arrow && svg("path", { class: "head", d: `M${length - 2} -5l11 5l-11 5z` }),
  );
}
