// From the address to the page. A view is its `fields`, some `examples`, and a way to `draw`.

import { addressOf, current, followLinks, go } from "./address.js";
import { Problem, Version, get, send } from "./api.js";
import { axes } from "./axes.js";
import { completingField } from "./completion.js";
import { fill, html } from "./elements.js";
import { heatmap } from "./heatmap.js";
import { neighbors } from "./neighbors.js";
import { NotationError } from "./notation.js";
import { failure, offerModels, passing, provenance, requests } from "./panels.js";
import { versions } from "./versions.js";
import { check, examplesFor } from "./vocabulary.js";

const VIEWS = new Map([
  [undefined, neighbors],
  ["heatmap", heatmap],
  ["axes", axes],
  ["versions", versions],
]);
const RETRY_MS = 2000;

const part = (id) => document.getElementById(id);
const [main, form, picker] = [document.querySelector("main"), part("question"), part("model")];
let view, version, retrying;
let turns = 0;

/** Show the address: at once in the form, and in the answer when that comes. */
function navigate() {
  const state = current();
  const next = VIEWS.get(state.view) ?? neighbors;
  if (next !== view) {
    view = next;
    fill(form, view.fields.map(control), html("button", { class: "primary" }, "Show"));
    for (const id of ["examples", "notices", "answer", "behind"]) fill(part(id));
  }
  for (const { name, usual = "" } of view.fields) form.elements[name].value = state[name] ?? usual;
  const tab = ([name, each]) => {
    const q = each.fields[0].name === "q" && state.q;
    const href = addressOf({ view: name, q, model: state.model });
    return html(
      "a",
      { href, "aria-current": each === view && "page", "data-focus": each.title },
      each.title,
    );
  };
  keepingFocus(() => fill(part("views"), [...VIEWS].map(tab)));
  render();
}

function control(field) {
  const { name, label, notation, choices = [] } = field;
  const complete = async (prefix) => (await version.peek(get, "complete", { prefix, k: 8 })).words;
  const input = notation
    ? completingField(field, complete)
    : html(
        "select",
        { id: name, name, onchange: () => form.requestSubmit() },
        choices.map((text) => html("option", {}, text)),
      );
  return html("div", { class: `field ${name}` }, html("label", { for: name }, label), input);
}

async function render() {
  const turn = ++turns;
  const whileLatest = (action) => turn === turns && action();
  clearTimeout(retrying);
  main.ariaBusy = "true";
  let parts;
  try {
    parts = await answer(view, current(), whileLatest);
  } catch (error) {
    if (!(error instanceof Problem || error instanceof NotationError)) reportError(error);
    parts = { notices: failure(error, render) };
    if (passing(error)) whileLatest(() => (retrying = setTimeout(render, RETRY_MS)));
  }
  if (turn !== turns) return;
  keepingFocus(() => ["notices", "answer", "behind"].forEach((id) => fill(part(id), parts[id])));
  main.querySelector("[data-focus=first]")?.focus();
  main.ariaBusy = "false";
}

/** Ask all that a view needs. `whileLatest` keeps an overtaken answer's hands off the page. */
async function answer(view, given, whileLatest) {
  const { models, default_model: usual } = await send(get("models"));
  const usualServed = !models.length || models.some(({ name }) => name === usual.split("@")[0]);
  const model = given.model || (usualServed ? usual : models[0].name);
  whileLatest(() => offerModels(picker, models, model));
  const shown = [];
  const opened = [await Version.open(model, shown)];
  const examples = await examplesFor(view, opened[0]);
  const blank = view.fields.every(({ name, notation }) => !notation || !given[name]);
  const state = blank ? { ...given, ...examples[0], title: "" } : given;
  const other =
    view.counterpart && (given.other || view.counterpart(opened[0].description, models));
  whileLatest(() => {
    version = opened[0];
    document.title = [state.q ?? state.words, view.title, "Firth"].filter(Boolean).join(" · ");
    if (other) offerModels(form.elements.other, models, other);
    if (blank) for (const { name } of view.fields) form.elements[name].value ||= state[name] ?? "";
    const link = ({ title, ...example }) => {
      const href = addressOf({
        view: given.view,
        ...example,
        model: given.model,
        other: given.other,
      });
      return html("a", { href, "data-focus": href }, example.q ?? title);
    };
    keepingFocus(() => fill(part("examples"), "Try", examples.map(link)));
  });
  if (other) opened.push(await Version.open(other, shown));
  const { notices, answerable, spelt } = await check(state, view, opened);
  const drawn =
    answerable && (await view.draw({ state, spelt, version: opened[0], other: opened[1] }));
  const distinct = new Map(opened.map((each) => [each.model, each]));
  return {
    notices,
    answer: drawn,
    behind: [requests(shown), [...distinct.values()].map(provenance)],
  };
}

/** Replace elements, and hand the focus and the list's scrolling on to their successors. */
function keepingFocus(replace) {
  const name = document.activeElement.dataset.focus;
  const list = () => document.querySelector(".ranking:has(.letter) ol") ?? {};
  const { scrollTop } = document.querySelector(".ranking ol") ?? {};
  replace();
  list().scrollTop = scrollTop;
  if (name)
    document.querySelector(`[data-focus="${CSS.escape(name)}"]`)?.focus({ preventScroll: true });
}

form.onsubmit = (event) => {
  event.preventDefault();
  const { view: name, model } = current();
  const values = view.fields.map(({ name, usual }) => {
    const value = form.elements[name].value.trim();
    return [name, value !== usual && value];
  });
  go(addressOf({ view: name, ...Object.fromEntries(values), model }));
};
picker.onchange = () => go(addressOf({ ...current(), model: picker.value }));
addEventListener("popstate", navigate);
followLinks();
navigate();
