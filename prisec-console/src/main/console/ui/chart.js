import { h } from "../lib/dom.js";
import { failure } from "./feedback.js";

/** @typedef {typeof import("chart.js").Chart} ChartClass */
/** @typedef {import("chart.js").ChartConfiguration<"bar"> | import("chart.js").ChartConfiguration<"line">} Configuration */
/** @typedef {(variable: string) => string} Palette gives a colour of the style sheet */

/** The gateway serves it from a WebJar. Only a page with a chart fetches it. */
const LIBRARY = "../vendor/chart.js";

/** Draws while it is in the page, in the colours of the theme, and frees its chart when it leaves. */
class ChartBox extends HTMLElement {
  /** @type {((colour: Palette) => Configuration) | undefined} */
  configure;
  canvas = h("canvas", { role: "img" });
  /** @type {{ destroy(): void } | undefined} */
  #chart;
  #redraw = () => this.#draw().catch((error) => this.replaceChildren(failure(error)));

  connectedCallback() {
    document.addEventListener("themechange", this.#redraw);
    this.#redraw();
  }

  disconnectedCallback() {
    document.removeEventListener("themechange", this.#redraw);
    this.#chart?.destroy();
  }

  async #draw() {
    await import(LIBRARY);
    const { Chart } = /** @type {{ Chart: ChartClass }} */ (/** @type {unknown} */ (window));
    if (this.isConnected && this.configure) {
      Chart.defaults.animation = false;
      Chart.defaults.maintainAspectRatio = false;
      Chart.defaults.font.family = getComputedStyle(this).fontFamily;
      Chart.defaults.color = this.#colour("--muted");
      Chart.defaults.borderColor = this.#colour("--line");
      const configuration = this.configure((variable) => this.#colour(variable));
      this.#chart?.destroy();
      this.#chart = new Chart(this.canvas, /** @type {import("chart.js").ChartConfiguration} */ (configuration));
    }
  }

  /** @param {string} variable a canvas cannot resolve light-dark(), but a style can */
  #colour(variable) {
    this.style.color = `var(${variable})`;
    return getComputedStyle(this).color;
  }
}

customElements.define("chart-box", ChartBox);

/**
 * @param {string} description for those who cannot see it
 * @param {number} height in pixels
 * @param {(colour: Palette) => Configuration} configure
 */
export function chart(description, height, configure) {
  const box = new ChartBox();
  box.configure = configure;
  box.style.height = `${height}px`;
  box.canvas.ariaLabel = description;
  box.append(box.canvas);
  return box;
}
