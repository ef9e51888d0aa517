// The panel beside the network: one unit enlarged, with the exact numbers of the frame on screen.

import { el, percent, setText } from "../dom.js";
import { columnTitle, entry, sourceName, unitName } from "./diagram.js";
import { drawFit, plainPoints } from "./lines.js";
import { drawPoints } from "./points.js";
import { drawTile } from "./tiles.js";
import { sameWeight } from "./typing.js";
import { Sheet, figure, setRows } from "./widgets.js";

const HINT = "Point at a unit, an edge or a bias for its exact values, or use the arrow keys.";
const TYPE = " Click an edge or a bias to type it.";
const PARTS = "Thin lines are what the last hidden layer's units add to the curve. ";
const OWN_PART = "The coloured line is what this unit adds to the curve. ";

export class Inspector {
  constructor(stage) {
    this.title = el("h3");
    this.sheet = new Sheet(stage, () => this.last && this.show(...this.last));
    this.low = el("span");
    this.high = el("span");
    this.ramp = el("i", { class: "inside-ramp" });
    this.scale = el("div", { class: "inside-scale" }, this.low, this.ramp, this.high);
    this.facts = el("p", { class: "inside-facts" });
    this.rows = el("tbody");
    const head = el("tr", {}, ...["From", "Weight", "Gradient"].map((name) => el("th", { scope: "col" }, name)));
    this.table = el("div", { class: "inside-scroll", tabindex: 0, role: "group", "aria-label": "Incoming weights" });
    this.table.append(el("table", {}, el("thead", {}, head), this.rows));
    const picture = el("div", { class: "inside-portrait" }, this.sheet.node, this.scale);
    this.node = el("aside", { class: "inside-inspector" }, this.title, picture, this.facts, this.table);
  }

  show(scene, frame, target) {
    this.last = [scene, frame, target];
    const { sizes } = scene.lanes[frame.lane];
    const overview = !target && !frame.input;
    const place = target ?? { column: 1, unit: frame.columns[1].first };
    const row = place.unit - frame.columns[place.column].first;
    const unit = Object.fromEntries(Object.entries(frame.units[place.column]).map(([name, all]) => [name, all[row]]));
    const name = `${columnTitle(place.column, sizes)}: ${unitName(scene, scene.lanes[frame.lane], place)}`;
    setText(this.title, overview ? "What the network says" : name);

    const { context, size, ink } = this.sheet.begin();
    const box = { x: 0, y: 0, w: size.width, h: size.height };
    const part = !overview && frame.fit?.parts.length && place.column === sizes.length - 2 ? row : undefined;
    const fitted = frame.fit && (overview || part !== undefined || place.column === sizes.length - 1);
    context.imageSmoothingEnabled = !frame.input;
    context.fillStyle = ink.paper;
    // The whole network's answer is the one tile in the atlas's last column.
    const { large } = frame;
    const finer = large && (overview ? large.column < 0 : large.column === place.column && large.unit === place.unit);
    if (fitted) context.fillRect(0, 0, box.w, box.h);
    else if (finer) context.drawImage(large.picture, 0, 0, box.w, box.h);
    else drawTile(context, box, frame, ...(overview ? [sizes.length, 0] : [place.column, row]), ink, 0.5);
    const pixels = frame.input && place.column === 1;
    if (this.points && size.width && (fitted || !frame.fit)) {
      context.drawImage(this.overlay(scene, size, ink), 0, 0, size.width, size.height);
    }
    if (fitted)
      drawFit({ context, ...size }, frame.fit, frame.places, scene, ink, scene.lanes[frame.lane].colour, part);
    if (frame.input && !pixels) labelStripes(context, size, ink, scene.outputs);
    this.sheet.describe(`${this.title.textContent}, enlarged`);

    this.scale.style.visibility = overview || fitted ? "hidden" : "";
    const byClass = place.column === sizes.length - 1 && !pixels && !scene.regression;
    const ramp = byClass ? [ink.paper, scene.colours[place.unit]] : [ink.negative, ink.paper, ink.positive];
    this.ramp.style.background = frame.fit ? "" : `linear-gradient(to right, ${ramp})`;
    setText(this.low, `${frame.fit ? "bottom: " : ""}${figure(unit.low, 3)}`);
    setText(this.high, `${frame.fit ? "top: " : ""}${figure(unit.high, 3)}`);
    const parts = part !== undefined ? OWN_PART : overview && frame.fit?.parts.length ? PARTS : "";
    setText(this.facts, parts + (target ? facts(scene, frame, target, unit) : HINT + (scene.editable ? TYPE : "")));
    this.table.hidden = !target?.column;
    if (target?.column) this.listWeights(scene, frame, target);
  }

  // The points change far less often than the map under them.
  overlay(scene, size, ink) {
    const { points } = this;
    const { width, height } = this.sheet.canvas;
    if (this.drawn?.points !== points || this.drawn.canvas.width !== width) {
      this.drawn = { points, canvas: el("canvas", { width, height }) };
      const context = this.drawn.canvas.getContext("2d");
      context.scale(width / size.width, height / size.height);
      drawPoints({ context, ...size }, points, scene.oneInput ? plainPoints(scene) : scene, ink, {
        crowd: points.y.length,
      });
    }
    return this.drawn.canvas;
  }

  listWeights(scene, frame, { column, unit, source: chosen }) {
    const { sizes } = scene.lanes[frame.lane];
    const layer = column - 1;
    const { first, count } = frame.columns[layer];
    const sources = [sizes[layer], ...Array.from({ length: count }, (_, row) => first + row)];
    const cells = sources.map((source) => {
      const index = entry(frame.columns, sizes, { layer, source, unit });
      const values = [frame.weights[layer][index], frame.gradients[layer][index]];
      return [
        sourceName(scene, scene.lanes[frame.lane], { layer, source }),
        ...values.map((value) => figure(value, 5)),
      ];
    });
    setRows(this.rows, cells, sources.indexOf(chosen));
  }
}

function facts(scene, frame, target, unit) {
  const { sizes } = scene.lanes[frame.lane];
  const { typed, off } = scene.wiring[frame.lane];
  if (!target.column && off[target.unit]) return "This input is switched off: the network is told 0.";
  if ("source" in target) {
    const weight = { ...target, layer: target.column - 1 };
    const index = entry(frame.columns, sizes, weight);
    const name = sourceName(scene, scene.lanes[frame.lane], weight);
    const [value, gradient] = [frame.weights, frame.gradients].map((layers) => figure(layers[weight.layer][index], 5));
    const last = typed.findLast((each) => sameWeight(each, target) && each.epoch <= frame.epoch);
    const past = last ? ` Typed as ${figure(last.value, 6)} at epoch ${figure(last.epoch, 6)}.` : "";
    return `${target.source === sizes[weight.layer] ? "Bias" : `Weight from ${name}`}: ${value}, with gradient ${gradient}.${past}`;
  }
  if (!frame.rows) return "There are no training points to measure on yet.";
  const flat = unit.flat === undefined ? "" : `, and ${percent(unit.flat)} of them on the flat of its curve`;
  const norm = "gain" in unit ? ` Gain ${figure(unit.gain, 4)}, shift ${figure(unit.shift, 4)}.` : "";
  return `Over ${frame.rows} training samples: mean ${figure(unit.mean, 3)}, spread ${figure(unit.spread, 3)}${flat}.${norm}`;
}

function labelStripes(context, { width, height }, ink, names) {
  const pitch = width / names.length;
  context.fillStyle = ink.paper;
  context.fillRect(0, height - 20, width, 20);
  Object.assign(context, {
    font: `12px ${ink.font}`,
    fillStyle: ink.text,
    textAlign: "center",
    textBaseline: "middle",
  });
  names.forEach((name, index) => {
    context.fillText(name.slice(0, Math.floor(pitch / 7)), (index + 0.5) * pitch, height - 9);
  });
}
