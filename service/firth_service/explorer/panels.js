// What surrounds every view: the model picker, the requests, the provenance, and failures.

import { Problem, apiKey, curl } from "./api.js";
import { card, fill, html, note } from "./elements.js";

/** Offer each model's current version, aliases and stored versions, the newest first. */
export function offerModels(select, models, chosen) {
  const option = (value, text = value) => html("option", { value }, text);
  const group = ({ name, version, aliases, versions }) =>
    html(
      "optgroup",
      { label: name },
      option(name, `${name} (current)`),
      Object.keys(aliases).map((alias) => option(`${name}@${alias}`)),
      [...new Set([version, ...versions])]
        .sort()
        .reverse()
        .map((id) => option(`${name}@${id}`)),
    );
  fill(select, models.map(group));
  if (![...select.options].some(({ value }) => value === chosen)) select.prepend(option(chosen));
  select.value = chosen;
  select.hidden = false;
}

export function requests(shown) {
  const commands = [...new Set(shown.map(curl))];
  return (
    commands.length > 0 && card("requests", "The requests behind this view", commands.map(copyable))
  );
}

function copyable(command) {
  const code = html("pre", {}, command);
  async function copy({ target }) {
    getSelection().selectAllChildren(code);
    // Plain HTTP has no clipboard, and a browser may refuse it; the command is then left selected.
    target.textContent = await (navigator.clipboard?.writeText(command) ?? Promise.reject()).then(
      () => "Copied",
      () => "Selected",
    );
  }
  return html("div", { class: "command" }, code, html("button", { onclick: copy }, "Copy"));
}

export function provenance({ description: { name, version, created, words, dim, ...rest } }) {
  const { settings, corpus, figures, text, subwords, index } = rest;
  const facts = {
    version,
    made: new Date(created).toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" }),
    size: `${brief(words)} words × ${dim} dimensions`,
    corpus: pairs(corpus),
    settings: pairs({ ...settings, ...text, subwords }),
    figures: pairs(figures),
    search: index ? `indexed, with recall ${brief(index.recall)}` : "exhaustive",
  };
  const rows = Object.entries(facts)
    .filter(([, fact]) => fact.length)
    .map(([key, fact]) => [
      html("dt", {}, key),
      html(
        "dd",
        {},
        [fact].flat().map((each) => html("span", {}, each)),
      ),
    ]);
  return card("provenance", `About “${name}”`, html("dl", {}, rows));
}

/** Put any value of a manifest in a line. A series, such as the loss, shows its two ends. */
function brief(value) {
  if (typeof value === "number")
    return value.toLocaleString(
      "en",
      Number.isInteger(value) ? {} : { maximumSignificantDigits: 4 },
    );
  if (value === null || typeof value !== "object") return String(value);
  if (Array.isArray(value)) {
    const series = value.length > 2 && value.every(Number.isFinite);
    return series ? `${brief(value[0])} → ${brief(value.at(-1))}` : value.map(brief).join(", ");
  }
  return `(${pairs(value).join(", ")})`;
}

const pairs = (object) =>
  Object.entries(object)
    .filter(([, each]) => each !== null)
    .map(([key, each]) => `${key.replaceAll("_", " ")}: ${brief(each)}`);

/** Whether a failure may pass by itself. */
export const passing = (error) => error instanceof Problem && [0, 503].includes(error.status);

export function failure(error, retry) {
  if (error.status === 401) return keyForm(retry);
  const title = { 0: "The service is not answering", 503: "The service is not ready" }[
    error.status
  ];
  return card(
    "failure",
    title ?? "That cannot be shown",
    html("p", {}, error.message),
    passing(error) && note("This page keeps trying."),
  );
}

function keyForm(retry) {
  const key = html("input", {
    type: "password",
    required: "",
    autocomplete: "off",
    "aria-label": "API key",
    "data-focus": "first",
  });
  function onsubmit(event) {
    event.preventDefault();
    apiKey.set(key.value.trim());
    retry();
  }
  return card(
    "failure",
    "This service needs an API key",
    html(
      "p",
      {},
      apiKey.get()
        ? "The service refused that key."
        : "Ask whoever runs it for the value of FIRTH_API_KEY.",
    ),
    html("form", { onsubmit }, key, html("button", { class: "primary" }, "Unlock")),
    note("The key stays in this tab, and is never put in an address or a command."),
  );
}
