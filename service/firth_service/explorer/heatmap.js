// The cosine of every word in a list with every other.

import { post } from "./api.js";
import { card, decimal, html, note, term } from "./elements.js";
import { LIST, listOf, wordsOf } from "./notation.js";

export const heatmap = {
  title: "Heat map",
  fields: [{ name: "words", label: "Words, with commas between", notation: LIST, most: 60 }],
  examples: [
    {
      title: "three kinds of thing",
      words: "cat, dog, horse, cow, red, green, blue, yellow, paris, london, berlin, rome",
    },
    {
      title: "times",
      words:
        "monday, tuesday, friday, sunday, january, april, july, october, spring, summer, winter",
    },
    { title: "opposites", words: "hot, cold, good, bad, large, small, north, south, war, peace" },
  ],
  improvise: (words) => ({ words: listOf(words) }),

  async draw({ state, version, spelt }) {
    const known = [...new Set(wordsOf(state.words).map(spelt).filter(Boolean))];
    const { words, matrix } = await version.ask(post, "similarity/matrix", { words: known });
    const heading = (scope) => (word) => html("th", { scope, title: word }, term(word));
    const cell = (a) => (cosine, j) =>
      html(
        "td",
        {
          class: `${cosine < 0 ? "negative" : ""} ${Math.abs(cosine) > 0.62 ? "strong" : ""}`,
          style: { "--share": Math.abs(cosine) },
          title: `${a} and ${words[j]}: ${decimal(cosine)}`,
        },
        decimal(cosine, 2),
      );
    const table = html(
      "table",
      {},
      html("thead", {}, html("tr", {}, html("td"), words.map(heading("col")))),
      html(
        "tbody",
        {},
        words.map((word, i) => html("tr", {}, heading("row")(word), matrix[i].map(cell(word)))),
      ),
    );
    return card(
      "heat",
      "The cosine of every pair",
      html(
        "div",
        { class: "scrolling", tabindex: 0, role: "group", "aria-label": "Heat map" },
        table,
      ),
      note("−1 opposite", html("span", { class: "ramp" }), "1 alike"),
    );
  },
};
