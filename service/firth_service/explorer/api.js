// Requests to the service, and the curl command for each.

import { queryString } from "./address.js";

const KEY = "firth-api-key";
const PATIENCE_MS = 60_000;
const REMEMBERED = 200;

export const apiKey = {
  get: () => sessionStorage.getItem(KEY),
  set: (key) => sessionStorage.setItem(KEY, key),
};

/** A refusal by the service or, with status 0, no answer from it. */
export class Problem extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const get = (path, fields = {}) => ({
  url: new URL(`v1/${path}?${queryString(fields)}`, location).href,
});

export const post = (path, fields) => ({
  url: new URL(`v1/${path}`, location).href,
  body: JSON.stringify(fields),
});

export async function send({ url, body }) {
  const headers = body ? { "Content-Type": "application/json" } : {};
  // A header's characters are its bytes, and the service compares those of UTF-8.
  const key = String.fromCharCode(...new TextEncoder().encode(apiKey.get() ?? ""));
  if (key) headers.Authorization = `Bearer ${key}`;
  let response, reply;
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    response = await fetch(url, { method: body ? "POST" : "GET", headers, body, signal });
    reply = await response.json();
  } catch {
    const what = response
      ? `Something else replied, with status ${response.status}.`
      : "No reply came.";
    throw new Problem(0, `${what} Check that the service is running.`);
  }
  if (!response.ok) throw new Problem(response.status, reply.detail);
  return reply;
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function curl({ url, body }) {
  const parts = [`curl ${quoted(url)}`];
  if (apiKey.get()) parts.push('-H "Authorization: Bearer $FIRTH_API_KEY"');
  if (body) parts.push("-H 'Content-Type: application/json'", `-d ${quoted(body)}`);
  return parts.join(" ");
}

const replies = new Map(); // A version never changes, so nor do its replies.

/** One version of a model. Every request names it, so a reload cannot mix two in one view. */
export class Version {
  /** Find what `name`, `name@alias` or `name@version` means now. `shown` collects the requests. */
  static async open(model, shown) {
    return new Version((await send(get("models", { model }))).models[0], shown);
  }

  constructor(description, shown) {
    this.description = description;
    this.model = `${description.name}@${description.version}`;
    this.shown = shown;
  }

  /** Ask, and list the request among those behind the view. */
  ask(method, path, fields) {
    this.shown.push(method(path, { ...fields, model: this.model }));
    return this.peek(method, path, fields);
  }

  async peek(method, path, fields) {
    const request = method(path, { ...fields, model: this.model });
    const key = JSON.stringify(request);
    const reply = replies.get(key) ?? (await send(request));
    if (replies.size >= REMEMBERED) replies.clear();
    replies.set(key, reply);
    return reply;
  }

  /** Map each word to its entry: `word` as the model spells it, or else `error`. */
  async lookUp(words) {
    const { results } = await this.peek(post, "vectors", { words });
    return new Map(words.map((word, i) => [word, results[i]]));
  }
}
