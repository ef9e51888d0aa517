// A Plotly figure from Python, drawn in the page's colours and updated in place.
import { el, theme } from "./dom.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, scrollZoom: false };
let loading;
let assetUrl;

/** Where the host serves plotly.js, or a promise of that. */
export const useAssets = (locate) => (assetUrl = locate);

function plotly() {
  loading ??= globalThis.Plotly
    ? Promise.resolve()
    : new Promise((onload, fail) => {
        const onerror = () => {
          loading = undefined;
          fail(new Error("plotly.js did not load"));
        };
        const add = (src) => document.head.append(el("script", { src, onload, onerror }));
        Promise.resolve(assetUrl("plotly.min.js")).then(add, onerror);
      });
  return loading;
}

function themed(layout, colours, { width, height }) {
  const styled = {
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    uirevision: "kept",
    hoverlabel: { bgcolor: colours.paper, font: { color: colours.text, family: colours.font, size: 14 } },
    xaxis: {},
    yaxis: {},
    ...layout,
    font: { color: colours.muted, family: colours.font, size: 13, ...layout.font },
    width,
    height,
  };
  for (const name of Object.keys(styled).filter((key) => /^[xy]axis/.test(key))) {
    styled[name] = { gridcolor: colours.grid, zerolinecolor: colours.grid, linecolor: colours.grid, ...styled[name] };
  }
  return styled;
}

export class Chart {
  drawing = new Set();

  /** The element needs a height of its own. `onClick` hears of a clicked point. */
  constructor(element, onClick) {
    this.element = element;
    this.onClick = onClick;
    this.plot = el("div", { class: "mv-plot" });
    element.classList.add("mv-chart");
    element.prepend(this.plot);
    // A redraw between the press and the release would swallow the click.
    this.plot.addEventListener("pointerdown", () => (this.pressedUntil = performance.now() + 500), true);
    this.watcher = new ResizeObserver(([{ contentRect }]) => {
      this.size = contentRect;
      if (!element.isConnected) this.close();
      else if (this.figure) this.show(this.figure);
    });
    this.watcher.observe(element);
  }

  /** Figures that arrive while one is being drawn are skipped, all but the last. */
  async show(figure) {
    this.figure = figure;
    if (this.waiting) return;
    this.waiting = true;
    try {
      await plotly();
      while (performance.now() < this.pressedUntil) await new Promise((done) => setTimeout(done, 50));
    } finally {
      this.waiting = false;
    }
    if (this.closed || !this.size?.width || !this.element.isConnected) return;
    const { data, layout } = this.figure;
    const drawn = globalThis.Plotly.react(this.plot, data, themed(layout, theme(this.element), this.size), CONFIG);
    this.drawing.add(drawn);
    await drawn.finally(() => this.drawing.delete(drawn));
    if (this.closed || this.listening || !this.onClick) return;
    this.plot.on("plotly_click", ({ points }) => this.onClick(points[0]));
    this.listening = true;
  }

  /** Plotly holds on to a plot until it is purged. It draws in steps, which fail if that happens between two. */
  async close() {
    this.closed = true;
    this.watcher.disconnect();
    await Promise.allSettled(this.drawing);
    globalThis.Plotly?.purge(this.plot);
  }
}
