// Words along one or two axes, each the mean difference of some word pairs.

import { post } from "./api.js";
import { card, decimal, html, note, score, term } from "./elements.js";
import { LIST, PAIRS, listOf, pairsOf, wordsOf, written } from "./notation.js";
import { plot } from "./plot.js";

const JOBS =
  "nurse, engineer, teacher, soldier, dancer, banker, singer, farmer, scientist, lawyer, " +
  "maid, priest, secretary, pilot, poet, businessman, actress, carpenter, doctor, librarian";

export const axes = {
  title: "Axes",
  fields: [
    { name: "words", label: "Words, with commas between", notation: LIST, most: 300 },
    {
      name: "x",
      label: "Across: word pairs",
      notation: PAIRS,
      placeholder: "he - she, man - woman",
    },
    { name: "y", label: "Up: word pairs (optional)", notation: PAIRS, optional: true },
  ],
  examples: [
    {
      title: "jobs by gender and wealth",
      words: JOBS,
      x: "he - she, man - woman",
      y: "rich - poor, wealth - poverty",
    },
    { title: "jobs by gender", words: JOBS, x: "he - she, man - woman" },
    {
      title: "animals by habitat",
      words: "whale, shark, dolphin, seal, crab, horse, cow, lion, sheep, wolf",
      x: "sea - land",
    },
  ],
  improvise: (words) => ({
    words: listOf(words),
    x: words
      .slice(0, 2)
      .map((word) => written(word, PAIRS))
      .join(" - "),
  }),

  async draw({ state, version, spelt }) {
    const words = [...new Set(wordsOf(state.words).map(spelt).filter(Boolean))];
    const measured = async (pairs) => ({
      high: pairs.map(([word]) => word).join(", "),
      low: pairs.map(([, word]) => word).join(", "),
      ...(await version.ask(post, "axis", { pairs, words })),
    });
    const given = [state.x, state.y].filter(Boolean).map(pairsOf);
    const [x, y] = await Promise.all(given.map(measured));
    const meaning = note(
      "A word’s place is its cosine with the mean difference of the pairs, from the full vectors.",
      y && " The lines cross at zero.",
    );
    if (!y) return card("leaning", null, bars(x), meaning);
    const points = x.scores.map(({ word, score: across }, i) => {
      const up = y.scores[i].score;
      return { word, x: across, y: up, title: `${word}: ${decimal(across)}, ${decimal(up)}` };
    });
    const map = plot({
      name: JSON.stringify(points),
      description:
        "The listed words on the two axes. Zoom with plus and minus, and move with the arrow keys.",
      points,
      ends: { left: x.low, right: x.high, top: y.high, bottom: y.low },
    });
    const rows = points
      .toSorted((a, b) => b.x - a.x)
      .map((point) => html("li", {}, term(point.word), score(point.x), score(point.y)));
    return html(
      "div",
      { class: "beside" },
      card("map", null, map, meaning),
      card(
        "ranking places",
        ["Words", html("span", {}, "across"), html("span", {}, "up")],
        html("ol", { tabindex: 0 }, rows),
      ),
    );
  },
};

function bars({ scores, low, high }) {
  const widest = Math.max(...scores.map((entry) => Math.abs(entry.score)), 1e-6);
  const bar = ({ word, score: cosine }) =>
    html(
      "li",
      { class: cosine < 0 && "negative", style: { "--share": Math.abs(cosine) / widest } },
      term(word),
      html("span", { class: "reach" }, html("span", { class: "bar" }), score(cosine)),
    );
  return [
    html("h2", {}, html("span", {}, "← ", term(low)), html("span", {}, term(high), " →")),
    html("ol", {}, scores.toSorted((a, b) => b.score - a.score).map(bar)),
  ];
}
