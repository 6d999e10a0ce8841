// Place labels beside their points so that none overlaps another, a point, or the frame's edge.

const GAPS = [7, 20, 34, 50, 68];
const BEARINGS = [0, 180, 270, 90, 315, 45, 225, 135]; // Degrees clockwise from the right.
const BETWEEN = BEARINGS.map((bearing) => bearing + 22.5);

const around = ({ x, y }, reach) => ({
  x: x - reach,
  y: y - reach,
  width: 2 * reach,
  height: 2 * reach,
});

export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** Small boxes along a line, from its far end back, to test what the line crosses. */
export function along(from, to) {
  const count = Math.min(Math.ceil(distance(from, to) / 6), 200);
  const at = (share) => ({ x: to.x + (from.x - to.x) * share, y: to.y + (from.y - to.y) * share });
  return Array.from({ length: count }, (_, i) => around(at(i / count), 1));
}

const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

function* placesFor({ x, y, width, height }) {
  for (const gap of GAPS) {
    const far = gap > GAPS[0];
    for (const bearing of far ? [...BEARINGS, ...BETWEEN] : BEARINGS) {
      const [dx, dy] = [Math.cos, Math.sin].map((part) => part((bearing * Math.PI) / 180));
      const anchor = { x: x + dx * gap, y: y + dy * gap };
      const corner = {
        x: anchor.x + ((Math.round(dx) - 1) * width) / 2,
        y: anchor.y + ((Math.round(dy) - 1) * height) / 2,
      };
      yield { ...corner, width, height, anchor, far };
    }
  }
}

/**
 * Give each point `{x, y, width, height}`, in order of importance, the nearest free box.
 * One that finds none gets undefined, and its label waits until the user zooms in.
 */
export function placeLabels(points, frame, obstacles) {
  const inside = ({ x, y, width, height }) =>
    x >= 0 && y >= 0 && x + width <= frame.width && y + height <= frame.height;
  const taken = [];
  return points.map((point) => {
    if (!inside(around(point, 0))) return undefined;
    const reach = around(point, GAPS.at(-1) + Math.max(point.width, point.height));
    const nearby = (boxes) => boxes.filter((box) => overlap(box, reach));
    const misses = (boxes) => (box) => !boxes.some((other) => overlap(box, other));
    const others = points.filter((other) => other !== point);
    const dots = (size) => others.map((other) => around(other, size));
    // At best a label is nearer to its own point than to any other, and its leader misses them all.
    for (const choosy of [true, false]) {
      const free = misses(nearby([...obstacles, ...taken, ...dots(choosy ? 8 : 4)]));
      const passable = misses(nearby([...taken, ...(choosy ? dots(3) : [])]));
      for (const box of placesFor(point)) {
        if (!inside(box) || !free(box)) continue;
        const leader = box.far ? along(point, box.anchor).slice(0, -1) : [];
        if (!leader.every(passable)) continue;
        taken.push(box, ...leader);
        return box;
      }
    }
    return undefined;
  });
}
