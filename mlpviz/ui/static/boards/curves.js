// The loss and accuracy chart. Plotly redraws it once a batch; a veil that slides each frame uncovers it smoothly.
import { Chart } from "../chart.js";
import { el, setOptions } from "../dom.js";

export function curves(stage) {
  const veil = el("div", { class: "mv-veil" });
  const pane = el("div", { class: "mv-pane" }, veil);
  const holder = el(
    "div",
    { class: "mv-curves", role: "img", "aria-label": "Loss and accuracy of every lane over time" },
    pane,
  );
  const chart = new Chart(holder, ({ data }) => stage.setView({ lane: data.meta }));
  const axis = el("select", { "aria-label": "X axis", onchange: () => stage.setOptions({ axis: axis.value }) });
  const log = el("input", { type: "checkbox", onchange: () => stage.setOptions({ log: log.checked }) });
  const settings = el("span", { class: "mv-row" }, el("label", { title: "Loss on a log scale" }, log, "log"), axis);
  const key = el("span", { class: "mv-key" }, el("i"), "test", el("i", { class: "mv-dotted" }), "train");
  let end;
  let shown;
  return {
    element: el(
      "section",
      { class: "mv-curve-panel" },
      el("header", {}, el("h3", {}, "Learning"), key, settings),
      holder,
    ),
    setScene(scene) {
      setOptions(axis, scene.xAxes);
      axis.value = stage.view.options.axis ?? scene.xAxes[0];
      log.checked = stage.view.options.log ?? true;
      settings.hidden = Boolean(scene.recorded);
    },
    show(figure) {
      const { margin, xaxis } = figure.layout;
      end = xaxis.range[1];
      pane.style.inset = `${margin.t}px ${margin.r}px ${margin.b}px ${margin.l}px`;
      pane.hidden = xaxis.title.text !== "epochs";
      // Scrubbing asks for the same curves again and again.
      const { view, player } = stage;
      const version = JSON.stringify([player.scene.id, view, figure.data[0].x.length, figure.data[0].x.at(-1), end]);
      if (version !== shown) setTimeout(() => chart.show(figure));
      shown = version;
    },
    paint({ epoch }) {
      veil.style.transform = `translateX(${Math.min(100, (100 * epoch) / end)}%)`;
    },
    close: () => chart.close(),
  };
}
