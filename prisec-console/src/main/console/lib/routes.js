/** @typedef {Record<string, string | number | null | undefined>} Query */

/**
 * What a page is given.
 * @typedef {object} Visit
 * @property {string} id the second segment of the address, or ""
 * @property {Record<string, string>} query
 * @property {AbortSignal} left aborted once the page has been left
 * @property {() => void} reload draws the whole page afresh
 */

/** @param {Query} query empty values are left out */
export function queryOf(query) {
  const pairs = Object.entries(query).map(([name, value]) => [name, String(value ?? "")]);
  const text = new URLSearchParams(pairs.filter(([, value]) => value !== ""))
    .toString()
    // In a topic filter, the gateway takes a lone + for a wildcard that was not escaped.
    .replaceAll("+", "%20");
  return text && `?${text}`;
}

/**
 * @param {string} route such as "devices/lock"
 * @param {Query} query
 */
export function addressOf(route, query = {}) {
  return `#/${route}${queryOf(query)}`;
}

export function currentRoute() {
  const [, section = "", id = "", query = ""] = /^#\/([^/?]*)\/?([^?]*)(.*)/s.exec(location.hash) ?? [];
  return { section, id, query: Object.fromEntries(new URLSearchParams(query)) };
}

/**
 * @param {string} route
 * @param {Query} query
 */
export function go(route, query = {}) {
  location.hash = addressOf(route, query);
}

/**
 * Keeps a page's filters in its address, so that it can be shared, without drawing the page again.
 * @param {string} route
 * @param {Query} query
 */
export function remember(route, query) {
  history.replaceState(null, "", addressOf(route, query));
}
