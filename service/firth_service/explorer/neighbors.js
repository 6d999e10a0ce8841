// The nearest words to a word or a sum, as a list and a map, and what the picked words make.

import { addressOf, go } from "./address.js";
import { get, post } from "./api.js";
import { card, decimal, html, note, score, term } from "./elements.js";
import { LIST, SUM, listOf, termsOf, wordsOf, written } from "./notation.js";
import { plot } from "./plot.js";
import { analogy, relationOf } from "./relations.js";

const LETTERS = "ABC";

export const question = { name: "q", label: "A word, or a sum of words", notation: SUM };

export const neighbors = {
  title: "Neighbours",
  fields: [
    question,
    { name: "k", label: "Words", choices: ["10", "25", "50", "100"], usual: "25" },
  ],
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
    const picks = [
      ...new Set(
        wordsOf(state.pick ?? "")
          .map(spelt)
          .filter(Boolean),
      ),
    ].slice(0, 3);
    const found = (await nearest(version, terms, state.k ?? 25)).neighbors;
    const asked = terms.map(({ word }) => word);
    const onward = (word) => addressOf({ q: written(word, SUM), k: state.k, model: state.model });
    const relation =
      isAnalogy(terms) && !picks.length
        ? analogy(asked, found[0])
        : await relationOf(version, picks, onward);
    const words = [...new Set([...relation.words, ...asked, ...found.map(({ word }) => word)])];
    // In a fixed order, so that a pick does not turn the map over.
    const mapped = [...new Set([...asked, ...found.map(({ word }) => word), ...words])];
    const { points, explained } = await version.ask(post, "projection", { words: mapped });

    function toggle(word) {
      const next = picks.includes(word)
        ? picks.filter((pick) => pick !== word)
        : [...(picks.length < 3 ? picks : []), word];
      go(addressOf({ ...state, pick: listOf(next) }));
    }

    const at = new Map(mapped.map((word, i) => [word, points[i]]));
    const { extra = [], links = [] } = relation.drawing?.(at) ?? {};
    const point = (word) => {
      const rank = found.findIndex((neighbor) => neighbor.word === word);
      return {
        ...at.get(word),
        kind:
          word === relation.answer
            ? "answer"
            : picks.includes(word)
              ? "picked"
              : rank < 0
                ? "asked"
                : "",
        title: rank < 0 ? word : `${word}: ${decimal(found[rank].score)}`,
        strength: rank < 0 ? 1 : 1 - rank / found.length,
        onclick: () => toggle(word),
      };
    };
    const map = plot({
      name: JSON.stringify([version.model, mapped]),
      description:
        "A map of the listed words. Zoom with plus and minus, and move with the arrow keys.",
      points: [...extra, ...words.map(point)],
      links,
    });
    const clear =
      picks.length > 0 && html("a", { href: addressOf({ ...state, pick: "" }) }, "Clear");
    const rows = [...terms, ...found].map((entry) => row(entry, picks, toggle, onward));
    return html(
      "div",
      { class: "beside" },
      card(
        "map",
        null,
        html("div", { class: "relation", role: "status" }, relation.summary, clear),
        map,
        note(
          `A projection (PCA) of ${version.description.dim} dimensions onto 2, which keeps `,
          `${Math.round(100 * explained)}% of these words’ variance. Scores come from the full vectors.`,
        ),
      ),
      card("ranking", ["Nearest words", html("span", {}, "cosine")], html("ol", {}, rows)),
    );
  },
};

const isAnalogy = (terms) => terms.map(({ sign }) => sign).join() === "1,-1,1";

/** Ask by the plainest route that can answer, since the user sees the request. */
export function nearest(version, terms, k) {
  const [a, b, c] = terms.map(({ word }) => word);
  if (terms.length === 1 && terms[0].sign > 0) return version.ask(get, "neighbors", { word: a, k });
  if (isAnalogy(terms)) return version.ask(get, "analogy", { a, b, c, k });
  const having = (sign) => terms.filter((each) => each.sign === sign).map(({ word }) => word);
  return version.ask(post, "neighbors", {
    positive: having(1),
    negative: having(-1),
    k: Number(k),
  });
}

function row({ word, sign, score: cosine }, picks, toggle, onward) {
  const letter = LETTERS[picks.indexOf(word)];
  return html(
    "li",
    { class: sign ? "asked" : "found", style: { "--share": Math.max(cosine ?? 0, 0) } },
    html(
      "button",
      {
        "aria-pressed": String(Boolean(letter)),
        "data-focus": `pick ${word}`,
        onclick: () => toggle(word),
      },
      sign < 0 && html("span", { class: "sign" }, "minus"),
      term(word),
      letter && html("span", { class: "letter" }, letter),
      !sign && score(cosine),
    ),
    html(
      "a",
      {
        href: onward(word),
        "aria-label": `Neighbours of ${word}`,
        title: "Its neighbours",
        "data-focus": `go ${word}`,
      },
      "→",
    ),
  );
}
