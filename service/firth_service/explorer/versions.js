// One question's nearest words in two versions, side by side.

import { addressOf } from "./address.js";
import { card, html, note, score, svg, term } from "./elements.js";
import { nearest, neighbors, question } from "./neighbors.js";
import { SUM, termsOf, written } from "./notation.js";

const COUNT = 15;

export const versions = {
  title: "Versions",
  fields: [question, { name: "other", label: "Compare with", models: true }],
  examples: neighbors.examples.toReversed(),
  improvise: neighbors.improvise,

  /** The version before this one, or else any other version or model, or else itself. */
  counterpart({ name, version, versions: all }, models) {
    const others = all.filter((each) => each !== version).sort();
    const closest = others.findLast((each) => each < version) ?? others[0];
    return closest
      ? `${name}@${closest}`
      : (models.find((model) => model.name !== name)?.name ?? name);
  },

  async draw({ state, version, other }) {
    const terms = termsOf(state.q);
    const sides = await Promise.all([version, other].map((each) => side(each, terms)));
    const [left, right] = sides.map(({ found }) => found.map(({ word }) => word));
    const shared = left.filter((word) => right.includes(word));
    const rows = Math.max(left.length, right.length);
    const thread = (word) => {
      const [from, to] = [left, right].map((words) => words.indexOf(word) + 0.5);
      return svg("path", { d: `M0 ${from}C.5 ${from} .5 ${to} 1 ${to}` });
    };
    const row = ({ word, score: cosine }) =>
      html(
        "li",
        { class: !shared.includes(word) && "alone" },
        html("a", { href: addressOf({ ...state, q: written(word, SUM) }) }, term(word)),
        score(cosine),
      );
    const [first, second] = sides.map(({ found, lacking }) =>
      lacking
        ? note("This version has no word ", term(lacking.word), ".")
        : html("ol", {}, found.map(row)),
    );
    const heading = ({ description: { name, version: id } }) =>
      html("h2", {}, name, html("code", {}, id));
    const threads = svg(
      "svg",
      { viewBox: `0 0 1 ${rows}`, preserveAspectRatio: "none", "aria-hidden": "true" },
      shared.map(thread),
    );
    return card(
      "comparison",
      null,
      html("p", { class: "headline" }, `${shared.length} of ${rows} nearest words in common`),
      version.model === other.model
        ? note("Both sides show the same version. Publish or choose another to see what changes.")
        : note("A line joins a word’s two places. A coloured word is on one side only."),
      html(
        "div",
        { class: "sides" },
        heading(version),
        html("span"),
        heading(other),
        first,
        threads,
        second,
      ),
    );
  },
};

async function side(version, terms) {
  const entries = await version.lookUp(terms.map(({ word }) => word));
  const lacking = [...entries.values()].find(({ error }) => error);
  return { lacking, found: lacking ? [] : (await nearest(version, terms, COUNT)).neighbors };
}
