// What one, two or three words make together. A relation is a `summary`, the `words` that it needs
// on the map, and a `drawing` among them.

import { get } from "./api.js";
import { html, note, score, term } from "./elements.js";

const headline = (...children) => html("p", { class: "headline" }, children);

/** `onward` gives the address of a word's own neighbours. */
export async function relationOf(version, picks, onward) {
  const [a, b, c] = picks;
  if (c) return analogy(picks, (await version.ask(get, "analogy", { a, b, c, k: 1 })).neighbors[0]);
  if (b) return pair(picks, (await version.ask(get, "similarity", { a, b })).similarity);
  const summary = a
    ? [
        headline(term(a)),
        note("Pick a second word, or ", html("a", { href: onward(a) }, "see its neighbours"), "."),
      ]
    : note("Pick two words for their cosine and angle, or three for A − B + C.");
  return { words: picks, summary };
}

function pair([a, b], similarity) {
  const angle = (Math.acos(similarity) * 180) / Math.PI;
  return {
    words: [a, b],
    summary: [
      headline(term(a), " and ", term(b)),
      note(
        "cosine ",
        score(similarity),
        ", angle ",
        html("span", { class: "score" }, `${angle.toFixed(1)}°`),
        ". Pick a third word.",
      ),
    ],
    drawing: (at) => ({ links: [{ from: at.get(a), to: at.get(b), kind: "pair" }] }),
  };
}

export function analogy([a, b, c], best) {
  const sum = [term(a), " − ", term(b), " + ", term(c)];
  if (!best)
    return { words: [a, b, c], summary: [headline(sum), note("The model has no other word.")] };
  return {
    words: [best.word, a, b, c],
    answer: best.word,
    summary: [
      headline(sum, " ≈ ", html("strong", {}, term(best.word))),
      note("cosine ", score(best.score), ", the nearest word besides those three"),
    ],
    drawing(at) {
      const [A, B, C] = [a, b, c].map((word) => at.get(word));
      // The projection is linear, so the sum lands at the sum of the points.
      const landing = {
        word: "lands here",
        kind: "landing",
        x: A.x - B.x + C.x,
        y: A.y - B.y + C.y,
      };
      const links = [
        { from: B, to: A, kind: "step", arrow: true },
        { from: C, to: landing, kind: "step", arrow: true },
        { from: landing, to: at.get(best.word), kind: "rest" },
      ];
      return { extra: [landing], links };
    },
  };
}
