// The URL keeps the place, as #/view?name=value.

let pending;

export function here() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)(.*)/);
  return { view: view || "home", params: Object.fromEntries(new URLSearchParams(query)) };
}

export function link(view, params = {}) {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value)));
  return `#/${view}${query && "?"}${query}`;
}

/** Notes a move within a view, without a step in the history. Browsers limit how often that may be done. */
export function remember(view, params) {
  const from = location.hash;
  clearTimeout(pending);
  pending = setTimeout(() => location.hash === from && history.replaceState(null, "", link(view, params)), 100);
}

export function redraw() {
  dispatchEvent(new Event("hashchange"));
}
