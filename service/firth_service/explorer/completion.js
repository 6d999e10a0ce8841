// A text field that completes the word at the caret from the model's vocabulary.

import { fill, html, set } from "./elements.js";
import { SUM, tokens, written } from "./notation.js";

/** `complete` takes a prefix, and promises words. Lists get a field that grows and takes lines. */
export function completingField({ name, notation, placeholder }, complete) {
  const options = html("ul", {
    id: `${name}-options`,
    role: "listbox",
    "aria-label": "Completions",
    hidden: "",
  });
  const field = html(notation === SUM ? "input" : "textarea", {
    id: name,
    name,
    placeholder,
    role: notation === SUM && "combobox",
    rows: notation !== SUM && 1,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    enterkeyhint: "search",
    "aria-autocomplete": "list",
    "aria-controls": options.id,
    oninput: offer,
    onkeydown: steer,
    onblur: close,
  });
  let words = [];
  let active = -1;
  let token;

  async function offer() {
    const caret = field.selectionStart;
    const typed = tokens(field.value, notation).find(
      ({ start, end }) => start < caret && caret <= end,
    );
    if (!typed) return close();
    token = typed;
    active = -1;
    // The view reports a failure when the question is sent; until then there is nothing to offer.
    const found = await complete(typed.word).catch(() => []);
    if (token === typed) show(found, -1);
  }

  function close() {
    token = undefined;
    show([], -1);
  }

  function show(offered, place) {
    [words, active] = [offered, place];
    const option = (word, i) =>
      html(
        "li",
        {
          id: `${options.id}-${i}`,
          role: "option",
          "aria-selected": String(i === active),
          onmousedown: (event) => event.preventDefault(), // The field keeps the focus.
          onclick: () => take(word),
        },
        word,
      );
    fill(options, words.map(option)).hidden = !words.length;
    set(field, {
      "aria-expanded": notation === SUM && String(words.length > 0),
      "aria-activedescendant": options.children[active]?.id,
    });
  }

  function take(word) {
    field.setRangeText(written(word, notation), token.start, token.end, "end");
    submit();
  }

  function submit() {
    close();
    field.form.requestSubmit();
  }

  function steer(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const from = active < 0 && step < 0 ? 0 : active;
    if (step && words.length) show(words, (from + step + words.length) % words.length);
    else if (event.key === "Escape") close();
    else if (event.key !== "Enter" || event.shiftKey) return;
    else if (active >= 0) take(words[active]);
    else submit();
    event.preventDefault();
  }

  close();
  return html("div", { class: "completing" }, field, options);
}
