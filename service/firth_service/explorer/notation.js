// How words are written in the fields. A word may hold anything, so a sign is an operator only when
// it stands alone: `new york - SKU-001 + c++` has three words. Any word can be a JSON string.

export const SUM = /(?<=^|\s)[-+−](?=\s|$)/;
export const LIST = /[,\n\t]/;
export const PAIRS = /[,\n\t]|(?<=^|\s)[-−](?=\s|$)/;

const QUOTED = /"(?:[^"\\\0-\x1f]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})+"/;

export class NotationError extends Error {}

/** Split text into words, each with its place and the separators that come before it. */
export function tokens(text, { source: separator }) {
  const ends = `(?=\\s*(?:${separator}|$))`;
  const pattern = new RegExp(`(${separator})|(${QUOTED.source})${ends}|\\S[^]*?${ends}`, "g");
  const found = [];
  let before = "";
  for (const { 0: whole, 1: mark, 2: quoted, index: start } of text.matchAll(pattern)) {
    if (mark) before += mark;
    else {
      found.push({
        word: quoted ? JSON.parse(quoted) : whole,
        before,
        start,
        end: start + whole.length,
      });
      before = "";
    }
  }
  return found;
}

/** Write a word so that `tokens` reads it back. */
export const written = (word, notation) =>
  notation.test(word) || /^["\s]|\s$|\p{Cc}/u.test(word) ? JSON.stringify(word) : word;

export const wordsOf = (text, notation = LIST) => tokens(text, notation).map(({ word }) => word);

export const listOf = (words) => words.map((word) => written(word, LIST)).join(", ");

const minuses = (marks) => marks.match(/[-−]/g)?.length ?? 0;

export const termsOf = (text) =>
  tokens(text, SUM).map(({ word, before }) => ({ word, sign: (-1) ** minuses(before) }));

export function pairsOf(text) {
  const found = tokens(text, PAIRS);
  if (found.length % 2 || found.some(({ before }, i) => minuses(before) !== i % 2)) {
    throw new NotationError(
      "Write an axis as pairs, with spaces around each minus: he - she, man - woman.",
    );
  }
  return found.flatMap(({ word }, i) => (i % 2 ? [[found[i - 1].word, word]] : []));
}

/** Put other text wherever a word stands. */
export const replaced = (text, notation, word, other) =>
  tokens(text, notation)
    .filter((token) => token.word === word)
    .reduceRight((rest, { start, end }) => rest.slice(0, start) + other + rest.slice(end), text);

/** What a word would be if its separators had been forgotten, as in `king-man+woman`. */
export function takenApart(word, notation) {
  const apart =
    notation === LIST
      ? word.replace(/[\s;]+/g, ", ")
      : word.replace(/(?<=[^-+−\s])\s*([-+−])\s*(?=[^-+−\s])/g, " $1 ");
  return apart === word ? null : apart;
}
