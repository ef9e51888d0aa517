// Signal flow for two lanes: histograms painted in every frame, and charts that Python defines.

import { el, setText } from "../dom.js";
import { someLayers } from "./layers.js";
import { Plot, Sheet, button, checkbox, figure, laneSelect, notice, select } from "./widgets.js";

const QUANTITIES = {
  activations: ["Activations", "What the units put out, on the way forward."],
  deltas: ["Errors δ", "Each unit's share of the blame, on the way back."],
  gradients: ["Weight gradients", "Input × error: what moves the weights."],
};
const TRACES = {
  means: "Mean activation",
  activations: "Spread of activations",
  deltas: "Spread of errors δ",
  gradients: "Spread of gradients",
};
const MOST_RIDGES = 16;
const NO_HIDDEN = "This lane has no hidden layer, so it has no units that could saturate.";

const layerName = (layer, hidden) => (layer < hidden ? `${layer + 1}` : "out");
const mapValues = (object, make) => Object.fromEntries(Object.keys(object).map((key) => [key, make(key)]));

// One histogram for each layer, each as tall as its row, with its spread beside it.
function drawRidges(sheet, { counts, spreads }, axis, bins, colours, hidden, theory) {
  const { context, size, ink } = sheet.begin();
  const [left, right, top, bottom] = [26, size.width - 52, 18, size.height - 20];
  const shown = someLayers(spreads.length, MOST_RIDGES);
  const pitch = (bottom - top) / shown.length;
  const predicted = theory?.length && pitch >= 30; // with less room, the chart below has to do
  const write = (text, x, y, textAlign, fillStyle = ink.muted) => {
    Object.assign(context, { textAlign, fillStyle, textBaseline: "middle", font: `12px ${ink.font}` });
    context.fillText(text, x, y);
  };
  context.fillStyle = ink.line;
  context.fillRect((left + right) / 2 - 0.5, top, 1, bottom - top + 3);
  shown.forEach((layer, place) => {
    const row = counts.subarray(layer * bins, (layer + 1) * bins);
    const [base, peak, step] = [top + (place + 1) * pitch, Math.max(...row, 1), (right - left) / bins];
    context.beginPath();
    row.forEach((count, bin) => {
      const height = count && Math.max(1, (count / peak) * (pitch - 3));
      context.rect(left + bin * step, base - height, step, height);
    });
    context.fillStyle = colours[layer];
    context.fill();
    context.fillRect(left, base - 0.5, right - left, 1);
    const middle = base - Math.min(pitch / 2, 8);
    write(layerName(layer, hidden), left - 5, middle, "right", ink.text);
    write(figure(spreads[layer], 2), size.width, predicted ? middle - 14 : middle, "right", ink.text);
    if (predicted) write(`(${figure(theory[layer], 2)})`, size.width, middle, "right");
  });
  write("layer", 0, 7, "left");
  write(predicted ? "spread (theory)" : "spread", size.width, 7, "right");
  const tick = (value) => figure(axis.log ? 10 ** value : value, 2);
  write(tick(axis.low), left - 8, bottom + 12, "left");
  write(tick((axis.low + axis.high) / 2), (left + right) / 2, bottom + 12, "center");
  write(tick(axis.high), right + 8, bottom + 12, "right");
}

class Side {
  constructor(stage, lane, repaint) {
    this.lane = lane;
    this.trouble = notice();
    this.sheets = mapValues(QUANTITIES, () => new Sheet(stage, repaint));
    this.spreads = mapValues(QUANTITIES, (name) => new Plot(`${QUANTITIES[name][0]}: spread by layer, and theory`));
    this.trace = new Plot("Each layer's signal over the epochs");
    this.stuck = new Plot("Each layer's share of saturated or dead units over the epochs");
    this.curve = new Plot("The activation curve and its slope, over a histogram of the weighted sums");
    this.note = el("p", { class: "inside-note mv-saturation" });
    this.key = el("p", { class: "inside-legend" });
    this.noHidden = el("p", { class: "inside-note" }, NO_HIDDEN);
    const cells = Object.entries(QUANTITIES).map(([name, [title, help]]) =>
      el(
        "div",
        {},
        el("h3", {}, title),
        el("p", { class: "inside-note" }, help),
        this.sheets[name].node,
        this.spreads[name].node,
      ),
    );
    this.now = el(
      "section",
      { class: "inside-card" },
      lane.node,
      this.trouble.node,
      el("div", { class: "inside-trio" }, ...cells),
      this.note,
    );
    this.names = [el("h3"), el("h3")];
    const charts = el("div", { class: "inside-duo" }, this.trace.node, this.stuck.node);
    this.past = el("section", { class: "inside-card" }, this.names[0], this.key, charts);
    this.bend = el("section", { class: "inside-card inside-curve" }, this.names[1], this.curve.node, this.noHidden);
  }

  paint(scene, frame, side) {
    this.now.hidden = this.past.hidden = this.bend.hidden = !side;
    if (!side) return;
    const { sizes, label } = scene.lanes[side.lane];
    this.lane.set(side.lane);
    this.trouble.set(side.trouble);
    for (const name of this.names) setText(name, label);
    this.now.style.setProperty("--layers", Math.min(sizes.length - 1, MOST_RIDGES));
    if (side.trouble) return;
    for (const [name, sheet] of Object.entries(this.sheets)) {
      const theory = this.measured === side.lane ? this.spreads[name].figure?.data[0].y : null;
      drawRidges(
        sheet,
        side[name],
        frame.axes[name],
        frame.bins,
        side.colours,
        sizes.length - 2,
        frame.epoch ? null : theory,
      );
      const spreads = side[name].spreads.map((spread) => figure(spread, 2)).join(", ");
      const predicted = theory?.length
        ? ` Predicted for step 0: ${theory.map((each) => figure(each, 2)).join(", ")}.`
        : "";
      sheet.describe(`Histograms of ${QUANTITIES[name][0]} for ${label}. Spread by layer: ${spreads}.${predicted}`);
    }
  }

  setDetails({ lane, spreads, overTime, curve, hidden, note }) {
    setText(this.note, note);
    this.measured = lane;
    for (const [name, plot] of Object.entries(this.spreads)) {
      plot.node.hidden = !hidden && name !== "gradients";
      plot.show(spreads[name]);
    }
    this.trace.show(overTime.trace);
    this.noHidden.hidden = hidden > 0;
    this.stuck.node.hidden = this.curve.node.hidden = !hidden;
    this.stuck.show(overTime.stuck);
    this.curve.show(curve);
    const lines = overTime.trace.data.filter(({ line }) => line);
    const swatch = ({ color, dash }) =>
      el("i", { style: `border-top: 3px ${{ dash: "dashed", dot: "dotted" }[dash] ?? "solid"} ${color}` });
    this.key.replaceChildren("Layer", ...lines.map(({ line, meta }) => el("span", {}, swatch(line), meta)));
  }
}

export default function mount(root, stage) {
  let [scene, frame] = [];
  const rival = laneSelect(stage, "Against", (lane) => stage.setOptions({ rival: lane }));
  const sides = [laneSelect(stage), rival].map((lane) => new Side(stage, lane, () => paint(frame)));
  const sizes = checkbox("Errors and gradients by size, on a log axis", stage, "sizes");
  const trace = select("Show", (index) => stage.setOptions({ trace: Object.keys(TRACES)[index] }));
  trace.offer(Object.values(TRACES));
  trace.set(Math.max(0, Object.keys(TRACES).indexOf(stage.view.options.trace)));
  const layer = select("Sums of", (index) => stage.setOptions({ curveLayer: index }));
  const rewind = () => {
    stage.player.pause();
    stage.seek(0);
  };
  const part = (title, note, controls, name) => [
    el("div", { class: "inside-controls" }, el("h3", {}, title), ...controls),
    el("p", { class: "inside-note" }, ...note),
    el("div", { class: "inside-sides" }, ...sides.map((side) => side[name])),
  ];
  const key = (mark, text) => el("span", {}, el("b", { "aria-hidden": "true" }, mark), `\u00a0${text} `);
  root.append(
    ...part(
      "Layer by layer",
      [
        "Activations go forward and errors δ come back; learning is easy while neither shrinks or swells on the way. ",
        "Spread is the standard deviation. The charts show it ",
        key("●", "now,"),
        key("○", "at step 0, and"),
        key("‑\u00a0‑\u00a0‑", "as theory predicts for step 0 from the init range."),
      ],
      [button("Go to step 0", rewind, true), sizes.node],
      "now",
    ),
    ...part(
      "Over time",
      [
        "A unit is saturated where its slope is under a tenth of the steepest. A ReLU is dead if it is off for every sample.",
      ],
      [trace.node],
      "past",
    ),
    ...part(
      "Where the units work",
      [
        "The bars and dots show the sums z that the units receive. On the way back, each error is multiplied by the slope there.",
      ],
      [layer.node],
      "bend",
    ),
  );

  function paint(next) {
    if (!next || !scene) return;
    frame = next;
    sizes.suggest(frame.axes.deltas.log);
    sides.forEach((side, index) => {
      side.paint(scene, frame, frame.sides[index]);
    });
  }

  return {
    setScene(next) {
      [scene, frame] = [next];
      for (const side of sides) side.lane.offer(scene.lanes);
      const deepest = Math.max(...scene.lanes.map((lane) => lane.sizes.length - 2));
      layer.offer(["All hidden layers", ...Array.from({ length: deepest }, (_, index) => `Hidden ${index + 1}`)]);
      layer.set(Math.min(stage.view.options.curveLayer ?? 0, deepest));
    },
    paint,
    setDetails(details) {
      details.sides.forEach((side, index) => {
        sides[index].setDetails(side);
      });
      paint(frame);
    },
  };
}
