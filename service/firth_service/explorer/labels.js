// Place labels beside their points so that none overlaps another, a point, or the frame's edge.

const GAPS = [7, 20, 36, 54];
const SIDES = [[1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [1, 1], [-1, -1], [-1, 1]];

export const around = ({ x, y }, reach) => ({ x: x - reach, y: y - reach, width: 2 * reach, height: 2 * reach });

const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

function* placesFor({ x, y, width, height }) {
  for (const gap of GAPS) {
    for (const [dx, dy] of SIDES) {
      const reach = dx && dy ? gap * 0.8 : gap;
      const box = { x: x + dx * reach + ((dx - 1) * width) / 2, y: y + dy * reach + ((dy - 1) * height) / 2 };
      yield { ...box, width, height, anchor: { x: x + dx * reach, y: y + dy * reach }, far: gap > GAPS[0] };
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
  const taken = [...obstacles, ...points.map((point) => around(point, 4))];
  return points.map((point) => {
    if (!inside(around(point, 0))) return undefined;
    for (const box of placesFor(point)) {
      if (inside(box) && !taken.some((other) => overlap(box, other))) {
        taken.push(box);
        return box;
      }
    }
    return undefined;
  });
}
