// How the parts of a page keep up with the gateway. A part follows for as long as its element is in the page.
import { ApiError, isOutage } from "./api.js";

const PAUSE_MILLIS = 1500;
const LONGEST_PAUSE_MILLIS = 15_000;

/** A part that is slow to load pauses this many times as long, so that an open tab never keeps the gateway busy. */
const PAUSE_PER_LOAD = 4;

const PATIENCE_MILLIS = 5000;
const SILENCE = new ApiError({ code: "UNREACHABLE", detail: "the gateway has not answered for several seconds" });

/** @type {WeakMap<Element, Follower<any>>} */
const followers = new WeakMap();

/** @type {(outage?: { error: unknown, currentAt?: number }) => void} */
let showOutage = () => {};

/**
 * Loads something again and again. An answer that a later one has overtaken is dropped.
 * @template T
 */
export class Follower {
  /** @type {number | undefined} when what is shown was loaded, if anything is */
  currentAt;
  #part;
  /** @type {unknown} */
  #outage;
  #lastTurn = 0;
  #settledTurn = 0;
  /** @type {number | undefined} */
  #waitingSince;
  #dueAt = performance.now() + PAUSE_MILLIS;

  /**
   * @param {object} part
   * @param {() => Promise<T>} part.load
   * @param {(value: T) => void} part.show
   * @param {(error: unknown) => void} part.fail not called for an outage while there is an earlier answer to show
   * @param {() => boolean} [part.paused]
   */
  constructor(part) {
    this.#part = part;
  }

  /** @param {HTMLElement} element */
  attach(element) {
    element.toggleAttribute("data-follows", true);
    followers.set(element, this);
  }

  /** Loads the answer to a new question, for which no earlier answer will do. */
  restart() {
    this.#settledTurn = this.#lastTurn;
    this.#waitingSince = this.currentAt = this.#outage = undefined;
    return this.#load();
  }

  async refresh() {
    if (!this.#isPaused()) {
      await this.#load();
    }
  }

  isDue() {
    return this.#waitingSince === undefined && performance.now() >= this.#dueAt;
  }

  /** Why what is shown may be out of date, if it may be. */
  outage() {
    return this.#outage ?? (performance.now() - (this.#waitingSince ?? Infinity) > PATIENCE_MILLIS ? SILENCE : null);
  }

  #isPaused() {
    return this.#outage === undefined && this.#part.paused?.();
  }

  async #load() {
    const turn = ++this.#lastTurn;
    const start = performance.now();
    this.#waitingSince ??= start;
    const [result] = await Promise.allSettled([this.#part.load()]);
    if (turn <= this.#settledTurn) {
      return;
    }
    const end = performance.now();
    this.#settledTurn = turn;
    this.#waitingSince = turn === this.#lastTurn ? undefined : end;
    this.#outage = result.status === "rejected" && isOutage(result.reason) ? result.reason : undefined;
    const pause = this.#outage ? 0 : Math.min((end - start) * PAUSE_PER_LOAD, LONGEST_PAUSE_MILLIS);
    this.#dueAt = end + Math.max(pause, PAUSE_MILLIS);
    if (result.status === "fulfilled") {
      this.currentAt = Date.now();
      this.#part.show(result.value);
    } else if (!this.#outage || this.currentAt === undefined) {
      this.currentAt = undefined;
      this.#part.fail(result.reason);
    }
    reportOutage();
  }
}

/** @param {typeof showOutage} show called with nothing while all is up to date */
export function startFollowing(show) {
  showOutage = show;
  document.addEventListener("visibilitychange", tick);
  setInterval(tick, 500);
}

/** Brings the whole page up to date at once, as after a change. */
export async function refreshPage() {
  await Promise.all([...inPage()].map((follower) => follower.refresh()));
}

function tick() {
  if (!document.hidden) {
    inPage().forEach((follower) => follower.isDue() && follower.refresh());
    reportOutage();
  }
}

/** What a dialog shows is a preview, which is too costly to repeat. */
function elementsInPage() {
  return [...document.querySelectorAll("main[data-follows], main [data-follows]")];
}

function inPage() {
  return new Set(elementsInPage().flatMap((element) => followers.get(element) ?? []));
}

function reportOutage() {
  for (const element of elementsInPage()) {
    element.toggleAttribute("data-stale", Boolean(followers.get(element)?.outage()));
  }
  const stale = [...inPage()].filter((follower) => follower.outage());
  const times = stale.flatMap(({ currentAt }) => currentAt ?? []);
  showOutage(stale[0] && { error: stale[0].outage(), currentAt: times.length > 0 ? Math.min(...times) : undefined });
}
