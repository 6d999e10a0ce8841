// The nearest words to a word or a sum, as a list and a map, and what the picked words make.

import { addressOf, go } from "./address.js";
import { get, post } from "./api.js";
import { card, decimal, html, note, score, term } from "./elements.js";
import { LIST, SUM, listOf, termsOf, wordsOf, written } from "./notation.js";
import { plot } from "./plot.js";

const LETTERS = "ABC";

export const question = { name: "q", label: "A word, or a sum of words", notation: SUM };

export const neighbors = {
  title: "Neighbours",
  fields: [question, { name: "k", label: "Words", choices: ["10", "25", "50", "100"], usual: "25" }],
  unlisted: [{ name: "pick", notation: LIST, optional: true }],
  examples: [
    { q: "king - man + woman" },
    { q: "paris - france + italy" },
    { q: "walked - walk + swim" },
    { q: "mercury" },
    { q: "jazz" },
    { q: "water" },
  ],
  improvise: ([word]) => ({ q: written(word, SUM) }),

  async draw({ state, version, spelt }) {
    const terms = termsOf(state.q).map(({ word, sign }) => ({ word: spelt(word), sign }));
    const picks = [...new Set(wordsOf(state.pick ?? "").map(spelt).filter(Boolean))].slice(0, 3);
    const found = (await nearest(version, terms, state.k ?? 25)).neighbors;
    const asked = terms.map(({ word }) => word);
    const relation =
      picks.length === 3 ? await pickedAnalogy(version, picks)
      : picks.length === 2 ? await pickedPair(version, picks)
      : isAnalogy(terms) && !picks.length ? analogy(asked, found[0])
      : invitation(picks, state);
    const words = [...new Set([...relation.words, ...asked, ...found.map(({ word }) => word)])];
    // In a fixed order, so that a pick does not turn the map over.
    const mapped = [...new Set([...asked, ...found.map(({ word }) => word), ...words])];
    const { points, explained } = await version.ask(post, "projection", { words: mapped });

    function toggle(word) {
      const next = picks.includes(word) ? picks.filter((pick) => pick !== word) : [...(picks.length < 3 ? picks : []), word];
      go(addressOf({ ...state, pick: listOf(next) }));
    }

    const at = new Map(mapped.map((word, i) => [word, points[i]]));
    const { extra = [], links = [] } = relation.drawing?.(at) ?? {};
    const point = (word) => {
      const rank = found.findIndex((neighbor) => neighbor.word === word);
      return {
        ...at.get(word),
        kind: word === relation.answer ? "answer" : picks.includes(word) ? "picked" : rank < 0 ? "asked" : "",
        title: rank < 0 ? word : `${word}: ${decimal(found[rank].score)}`,
        strength: rank < 0 ? 1 : 1 - rank / found.length,
        onclick: () => toggle(word),
      };
    };
    const map = plot({
      name: JSON.stringify([version.model, mapped]),
      description: "A map of the listed words. Zoom with plus and minus, and move with the arrow keys.",
      points: [...extra, ...words.map(point)],
      links,
    });
    const clear = picks.length > 0 && html("a", { href: addressOf({ ...state, pick: "" }) }, "Clear");
    const rows = [...terms, ...found].map((entry) => row(entry, picks, toggle, state));
    return html("div", { class: "beside" },
      card("map", null,
        html("div", { class: "relation", role: "status" }, relation.summary, clear),
        map,
        note(`A projection (PCA) of ${version.description.dim} dimensions onto 2, which keeps `,
          `${Math.round(100 * explained)}% of these words’ variance. Scores come from the full vectors.`)),
      card("ranking", ["Nearest words", html("span", {}, "cosine")], html("ol", {}, rows)));
  },
};

const isAnalogy = (terms) => terms.map(({ sign }) => sign).join() === "1,-1,1";

/** Ask by the plainest route that can answer, since the user sees the request. */
export function nearest(version, terms, k) {
  const [a, b, c] = terms.map(({ word }) => word);
  if (terms.length === 1 && terms[0].sign > 0) return version.ask(get, "neighbors", { word: a, k });
  if (isAnalogy(terms)) return version.ask(get, "analogy", { a, b, c, k });
  const having = (sign) => terms.filter((each) => each.sign === sign).map(({ word }) => word);
  return version.ask(post, "neighbors", { positive: having(1), negative: having(-1), k: Number(k) });
}

function row({ word, sign, score: cosine }, picks, toggle, { model, k }) {
  const letter = LETTERS[picks.indexOf(word)];
  const onward = addressOf({ q: written(word, SUM), k, model });
  return html("li", { class: sign ? "asked" : "found", style: { "--share": Math.max(cosine ?? 0, 0) } },
    html("button", { "aria-pressed": String(Boolean(letter)), "data-focus": `pick ${word}`, onclick: () => toggle(word) },
      html("span", { class: "sign" }, sign && (sign > 0 ? "+" : "−")),
      term(word),
      letter && html("span", { class: "letter" }, letter),
      !sign && score(cosine)),
    html("a", { href: onward, "aria-label": `Neighbours of ${word}`, title: "Its neighbours", "data-focus": `go ${word}` }, "→"));
}

// A relation is a `summary`, the `words` that it needs on the map, and a `drawing` among them.

const headline = (...children) => html("p", { class: "headline" }, children);

function invitation([word], { model, k }) {
  if (!word) {
    return { words: [], summary: note("Pick two words for their cosine and angle, or three for A − B + C.") };
  }
  const onward = html("a", { href: addressOf({ q: written(word, SUM), k, model }) }, "see its neighbours");
  return { words: [word], summary: [headline(term(word)), note("Pick a second word, or ", onward, ".")] };
}

async function pickedPair(version, [a, b]) {
  const { similarity } = await version.ask(get, "similarity", { a, b });
  const angle = (Math.acos(similarity) * 180) / Math.PI;
  return {
    words: [a, b],
    summary: [
      headline(term(a), " and ", term(b)),
      note("cosine ", score(similarity), ", angle ", html("span", { class: "score" }, `${angle.toFixed(1)}°`),
        ". Pick a third word for A − B + C."),
    ],
    drawing: (at) => ({ links: [{ from: at.get(a), to: at.get(b), kind: "pair" }] }),
  };
}

async function pickedAnalogy(version, [a, b, c]) {
  return analogy([a, b, c], (await version.ask(get, "analogy", { a, b, c, k: 1 })).neighbors[0]);
}

function analogy([a, b, c], best) {
  const sum = [term(a), " − ", term(b), " + ", term(c)];
  if (!best) return { words: [a, b, c], summary: [headline(sum), note("The model has no other word.")] };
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
      const landing = { word: "lands here", kind: "landing", x: A.x - B.x + C.x, y: A.y - B.y + C.y };
      const links = [
        { from: B, to: A, kind: "step", arrow: true },
        { from: C, to: landing, kind: "step", arrow: true },
        { from: landing, to: at.get(best.word), kind: "rest" },
      ];
      return { extra: [landing], links };
    },
  };
}
