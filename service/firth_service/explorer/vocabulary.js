// Fit a question to a model's vocabulary: find examples, and say which words it lacks.

import { addressOf } from "./address.js";
import { get, post } from "./api.js";
import { html, term } from "./elements.js";
import { LIST, NotationError, replaced, takenApart, wordsOf, written } from "./notation.js";

const MOST_NOTICES = 5;

const wordFields = (view) =>
  [...view.fields, ...(view.unlisted ?? [])].filter(({ notation }) => notation);

const wordsIn = (state, view) =>
  wordFields(view).flatMap((field) =>
    wordsOf(state[field.name] ?? "", field.notation).map((word) => ({ word, field })),
  );

/** The view's examples that this version can answer, or else one made of its commonest words. */
export async function examplesFor(view, version) {
  const needs = view.examples.map((example) => wordsIn(example, view).map(({ word }) => word));
  const { words } = await version.peek(get, "complete", { prefix: "" });
  // A filter passes over the words that the model lacks. A look-up would make them from subwords,
  // or count them in the service's metric of unknown words.
  const only = [...new Set(needs.flat())];
  const search = { positive: [words[0]], filter: { only }, k: only.length };
  // A low FIRTH_MAX_K refuses this, which must cost only the examples.
  const found = await version.peek(post, "neighbors", search).catch(() => ({ neighbors: [] }));
  const stored = new Set([words[0], ...found.neighbors.map(({ word }) => word)]);
  const fitting = view.examples.filter((_, i) => needs[i].every((word) => stored.has(word)));
  return fitting.length ? fitting : [{ title: "the commonest words", ...view.improvise(words) }];
}

/**
 * Look the question's words up in the versions. Return `notices` on those that none of them stores,
 * whether the rest is `answerable`, and `spelt`, which gives a word as the model has it, if it does.
 */
export async function check(state, view, versions) {
  const used = wordsIn(state, view);
  for (const field of wordFields(view)) {
    const count = used.filter((use) => use.field === field).length;
    if (count > field.most)
      throw new NotationError(`This view shows up to ${field.most} words, and there are ${count}.`);
    if (!count && !field.optional)
      throw new NotationError(
        `“${field.label}” has no word. To use a sign or comma as one, put it in double quotes.`,
      );
  }
  const words = [...new Set(used.map(({ word }) => word))];
  const lookups = await Promise.all(versions.map((version) => version.lookUp(words)));
  const entry = (word) => lookups.map((entries) => entries.get(word)).find(({ error }) => !error);
  // A list does without a word, but a sum or an axis would mean something else.
  const answerable = wordFields(view).every((field) => {
    const known = used.filter((use) => use.field === field).map(({ word }) => entry(word));
    return field.notation === LIST ? field.optional || known.some(Boolean) : known.every(Boolean);
  });
  const unseen = used.filter(({ word }) => !entry(word) || entry(word).subwords);
  const notices = await Promise.all(
    unseen.slice(0, MOST_NOTICES).map((use) => notice(use, entry(use.word), state, versions[0])),
  );
  const rest = unseen.slice(MOST_NOTICES).map(({ word }, i) => [i > 0 && ", ", term(word)]);
  if (rest.length)
    notices.push(
      html("p", { class: "notice" }, html("span", {}, "Also not in the vocabulary: ", rest, ".")),
    );
  return { notices, answerable, spelt: (word) => entry(word)?.word };
}

async function notice({ word, field: { name, notation } }, built, state, version) {
  const { words } = await version.peek(get, "suggest", { word, k: 5 });
  const offers = [
    takenApart(word, notation),
    ...words.map((each) => written(each, notation)),
  ].filter(Boolean);
  const link = (text) =>
    html(
      "a",
      { href: addressOf({ ...state, [name]: replaced(state[name], notation, word, text) }) },
      term(text),
    );
  const finding = built
    ? ["The model never saw ", term(word), ", so its vector is built from subwords."]
    : ["The model has no word ", term(word), "."];
  return html(
    "p",
    { class: "notice chips" },
    html("span", {}, finding, offers.length > 0 && " Did you mean"),
    offers.map(link),
  );
}
