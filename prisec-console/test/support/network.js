// What can happen between the browser and a gateway that works.

/** @typedef {import("@playwright/test").Page} Page */
/** @typedef {import("@playwright/test").Route} Route */

export const GATEWAY = /\/(api|actuator)\//;

/**
 * @param {Route} route
 * @param {number} status
 */
export function answerAsProxy(route, status = 502) {
  return route.fulfill({ status, contentType: "text/html", body: "<html><h1>A proxy’s page</h1></html>" });
}

/**
 * The gateway carries out the next such request, and a proxy loses its answer.
 * @param {Page} page
 * @param {string} method
 * @param {string} path under /api/v1
 */
export function loseAnswer(page, method, path) {
  return once(page, method, path, async (route) => {
    await route.fetch();
    await answerAsProxy(route);
  });
}

/**
 * Holds the next such request back.
 * @param {Page} page
 * @param {string} method
 * @param {string} path under /api/v1
 * @returns {Promise<() => void>} lets it go on
 */
export async function holdBack(page, method, path) {
  let release = () => {};
  const released = new Promise((resolve) => (release = () => resolve(undefined)));
  await once(page, method, path, (route) => released.then(() => route.continue()));
  return release;
}

/**
 * @param {Page} page
 * @param {number} millis how far the gateway's clock is to seem ahead
 */
export function shiftGatewayClock(page, millis) {
  return page.route(GATEWAY, async (route) => {
    const response = await route.fetch();
    await route.fulfill({
      response,
      headers: { ...response.headers(), date: new Date(Date.now() + millis).toUTCString() },
    });
  });
}

/**
 * @param {Page} page
 * @param {string} method
 * @param {string} path
 * @param {(route: Route) => Promise<void>} handle
 */
function once(page, method, path, handle) {
  let handled = false;
  return page.route(
    ({ pathname }) => pathname === `/api/v1/${path}`,
    (route) => {
      if (handled || route.request().method() !== method) {
        return route.fallback();
      }
      handled = true;
      return handle(route);
    },
  );
}
