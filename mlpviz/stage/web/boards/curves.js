// The loss and accuracy chart.
//
// A Plotly redraw of all the lines costs three frames, so Plotly has the axes and the hovering, and the figure's lines
// are painted on a canvas once a batch. A veil that slides each frame uncovers them smoothly.
import { Chart } from "../chart.js";
import { el, setOptions, setText, surface } from "../dom.js";

const SHARPNESS_HELP =
  "The loss's strongest curvature: the Hessian's largest eigenvalue. Full-batch descent holds it near 2 / rate.";

function drawLines(canvas, { data, layout }, repaint) {
  const { context, width, height } = surface(canvas, repaint);
  context.lineJoin = "round";
  for (const { x, y, yaxis, line, opacity } of data.toSorted((a, b) => a.line.width - b.line.width)) {
    const { domain, range, type } = layout[yaxis.replace("y", "yaxis")];
    const [bottom, top] = domain.map((share) => (1 - share) * height);
    context.save();
    context.beginPath();
    context.rect(0, top, width, bottom - top);
    context.clip();
    context.beginPath();
    y.forEach((value, index) => {
      const blewUp = yaxis === "y" && Number.isNaN(value) && Number.isFinite(y[index - 1]);
      const share = blewUp ? 2 : ((type === "log" ? Math.log10(value) : value) - range[0]) / (range[1] - range[0]);
      // A diverged lane's loss leaves through the top, and from then on its NaN adds no point.
      context.lineTo(
        (x[index] / layout.xaxis.range[1]) * width,
        bottom + Math.max(-9, Math.min(9, share)) * (top - bottom),
      );
    });
    Object.assign(context, { strokeStyle: line.color, lineWidth: line.width, globalAlpha: opacity });
    context.setLineDash(line.dash ? [3, 3] : []);
    context.stroke();
    context.restore();
  }
}

export function curves(stage) {
  const lines = el("canvas");
  const veil = el("div", { class: "mv-veil" });
  const pane = el("div", { class: "mv-pane" }, lines, veil);
  const holder = el("div", { class: "mv-curves", role: "img" }, pane);
  const chart = new Chart(holder, ({ data }) => stage.setView({ lane: data.meta }));
  const axis = el("select", { "aria-label": "X axis", onchange: () => stage.setOptions({ axis: axis.value }) });
  const log = el("input", { type: "checkbox", onchange: () => stage.setOptions({ log: log.checked }) });
  const settings = el("span", { class: "mv-row" }, el("label", { title: "Loss on a log scale" }, log, "log"), axis);
  const sharpness = el("input", {
    type: "checkbox",
    onchange: () => stage.setOptions({ sharpness: sharpness.checked }),
  });
  const extra = el("label", { class: "mv-extra-curve", title: SHARPNESS_HELP }, sharpness, "sharpness");
  const heldOut = el("span");
  const key = el("span", { class: "mv-key" }, el("i"), heldOut, el("i", { class: "mv-dotted" }), "train");
  let figure;
  let plotted;
  let hovering = false;

  const paintLines = () => drawLines(lines, figure, paintLines);
  function plot() {
    const frame = JSON.stringify([figure.layout, stage.colours.dark]);
    if (frame === plotted && !hovering) return;
    plotted = frame;
    // Each panel needs a trace for its axes to be drawn.
    const panels = [...new Set(figure.data.map(({ yaxis }) => yaxis))];
    const traces = hovering ? figure.data : panels.map((yaxis) => ({ yaxis, x: [0], y: [1], hoverinfo: "skip" }));
    chart.show({ layout: figure.layout, data: traces.map((trace) => ({ ...trace, opacity: 0 })) });
  }
  holder.addEventListener("pointerenter", () => {
    hovering = true;
    if (figure) plot();
  });
  holder.addEventListener("pointerleave", () => (hovering = false));

  return {
    element: el(
      "section",
      { class: "mv-curve-panel" },
      el("header", {}, el("h3", {}, "Learning"), key, settings),
      holder,
      extra,
    ),
    setScene(scene) {
      holder.setAttribute("aria-label", `Loss and ${scene.regression ? "R²" : "accuracy"} of every lane over time`);
      setText(heldOut, scene.heldOut === "test" ? "test" : "valid.");
      setOptions(axis, scene.xAxes);
      axis.value = stage.view.options.axis ?? scene.xAxes[0];
      log.checked = stage.view.options.log ?? true;
      sharpness.checked = stage.view.options.sharpness ?? false;
      settings.hidden = extra.hidden = Boolean(scene.recorded);
    },
    show(next) {
      if (next === figure) return;
      figure = next;
      const { margin, xaxis } = figure.layout;
      pane.style.inset = `${margin.t}px ${margin.r}px ${margin.b}px ${margin.l}px`;
      veil.hidden = xaxis.title.text !== "epochs";
      paintLines();
      setTimeout(plot);
    },
    paint({ epoch }) {
      if (figure) veil.style.transform = `translateX(${Math.min(100, (100 * epoch) / figure.layout.xaxis.range[1])}%)`;
    },
    close: () => chart.close(),
  };
}
