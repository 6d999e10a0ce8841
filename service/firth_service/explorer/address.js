// The address holds all of the page's state, so any view can be shared, reloaded or gone back to.

export function current() {
  // The page writes a space as +, never as %20 and never last. Any other plus was typed by hand and
  // is meant as one: ?q=c++, or ?q=king - man + woman.
  const search = location.search.replace(/=[^&]*/g, (value) =>
    value.replace(value.includes("%20") ? /\+/g : /\+(?=\+*$)/g, "%2B"),
  );
  return Object.fromEntries(new URLSearchParams(search));
}

export const queryString = (fields) =>
  new URLSearchParams(fields).toString().replaceAll("%40", "@").replaceAll("%2C", ",");

export function addressOf(state) {
  const given = Object.entries(state).filter(([, value]) => value);
  return given.length ? `./?${queryString(given)}` : "./";
}

export function go(address) {
  if (new URL(address, location).href !== location.href) history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Follow the page's own links without loading it again. */
export function followLinks() {
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='./']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(link.href);
  });
}
