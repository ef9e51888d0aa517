// The reader's network from left to right: the input, a dot for each hidden unit, and the outputs.
import { el, percent, setText, surface } from "../dom.js";
import { SIDE, colours, paintPixels, signed } from "./pixels.js";

const ANSWERS = [..."0123456789", "none"];
const LABELS = 24; // the height of the line of names under the layers; pad.css leaves the same under the outputs
const FINGER = 10;
const HINT = "Point at a unit to see what it looks for, or at an answer to see which ink speaks for it.";
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** A grid for each layer, the input first: its corner, its columns and rows, and the side of one cell. */
function arrange(sizes, width, height) {
  const grids = sizes.map((size, layer) => {
    const columns = layer ? Math.round(Math.sqrt(size / 4)) : SIDE;
    return { size, columns, rows: Math.ceil(size / columns) };
  });
  const [input, ...hidden] = grids;
  const columns = hidden.reduce((sum, grid) => sum + grid.columns, 0);
  const cell = Math.min(height / Math.max(...hidden.map((grid) => grid.rows)), (0.42 * width) / columns);
  input.cell = Math.min(0.32 * width, 0.7 * height) / SIDE;
  const gap = (width - SIDE * input.cell - columns * cell) / grids.length;
  let left = 0;
  for (const grid of grids) {
    grid.cell ??= cell;
    Object.assign(grid, { left, top: (height - grid.rows * grid.cell) / 2 });
    left += grid.columns * grid.cell + gap;
  }
  const row = height / ANSWERS.length;
  return [...grids, { size: ANSWERS.length, columns: 1, cell: row, left: width - row / 2, top: 0 }];
}

const centre = ({ left, top, columns, cell }, unit) => [
  left + ((unit % columns) + 0.5) * cell,
  top + (Math.floor(unit / columns) + 0.5) * cell,
];

function dot(context, [x, y], radius) {
  context.moveTo(x + radius, y);
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

/** The units at rest are one repeated tile, which is far quicker than a dot each. */
function paintResting(context, { left, top, columns, rows, size, cell }, colour) {
  const side = Math.max(1, Math.round(cell * devicePixelRatio));
  const tile = new OffscreenCanvas(side, side).getContext("2d");
  tile.fillStyle = colour;
  dot(tile, [side / 2, side / 2], 0.28 * side);
  tile.fill();
  const pattern = context.createPattern(tile.canvas, "repeat");
  pattern.setTransform(new DOMMatrix().translate(left, top).scale(cell / side));
  Object.assign(context, { fillStyle: pattern, globalAlpha: 1 });
  context.fillRect(left, top, columns * cell, (rows - 1) * cell);
  context.fillRect(left, top + (rows - 1) * cell, (size - (rows - 1) * columns) * cell, cell);
}

function paintLayer(context, grid, values, look) {
  paintResting(context, grid, look.grid);
  context.fillStyle = look.accent;
  values.forEach((value, unit) => {
    if (!value) return;
    const strength = Math.sqrt(value / 255);
    context.globalAlpha = 0.15 + 0.85 * strength;
    context.beginPath();
    context.arc(...centre(grid, unit), grid.cell * (0.3 + 0.24 * strength), 0, 2 * Math.PI);
    context.fill();
  });
}

function paintWires(context, from, to, wires) {
  wires.strength.forEach((strength, wire) => {
    const [[x0, y0], [x1, y1]] = [centre(from, wires.from[wire]), centre(to, wires.to[wire])];
    Object.assign(context, { globalAlpha: Math.min(0.2 + 0.05 * to.cell, 0.5) * strength, lineWidth: 1 });
    context.beginPath();
    context.moveTo(x0, y0);
    context.bezierCurveTo((x0 + x1) / 2, y0, (x0 + x1) / 2, y1, x1, y1);
    context.stroke();
  });
}

/** `report` hears which unit is pointed at. */
export function networkPanel(report) {
  let activity;
  let grids;
  let pointed = null;

  function point(next) {
    if (next?.layer === pointed?.layer && next?.unit === pointed?.unit) return;
    report((pointed = next));
    paint();
  }

  function pointAt({ offsetX: x, offsetY: y, pointerType }) {
    const under = (grid, layer) => {
      const [column, row] = [x - grid.left, y - grid.top].map((way) => Math.floor(way / grid.cell));
      const unit = row * grid.columns + Math.max(0, Math.min(column, grid.columns - 1));
      const near = column >= -2 && column < grid.columns + 2 && row >= 0 && unit < grid.size;
      if (!near) return null;
      // A finger covers many units, and means the brightest.
      const values = activity.layers[layer + 1];
      const covered = (each) => Math.hypot(centre(grid, each)[0] - x, centre(grid, each)[1] - y) < FINGER;
      const others = pointerType === "touch" ? [...values.keys()].filter(covered) : [];
      return {
        layer: layer + 1,
        unit: others.reduce((best, each) => (values[each] > values[best] ? each : best), unit),
      };
    };
    point(grids?.slice(1, -1).map(under).find(Boolean) ?? null);
  }

  function step(event) {
    if (!(event.key in KEYS) || !grids) return;
    event.preventDefault();
    const [across, down] = KEYS[event.key];
    const layer = Math.max(1, Math.min((pointed?.layer ?? 0) + across, grids.length - 2));
    point({ layer, unit: Math.max(0, Math.min((pointed?.unit ?? 0) + down, grids[layer].size - 1)) });
  }

  // A finger cannot hover, so what it touched stays pointed at.
  const onpointerleave = (event) => event.pointerType === "mouse" && point(null);
  const canvas = el("canvas", {
    tabindex: 0,
    role: "img",
    "aria-label": "The network's input and hidden layers. The arrow keys move among the units.",
    onpointermove: pointAt,
    onpointerdown: pointAt,
    onpointerleave,
    onkeydown: step,
  });
  const bars = ANSWERS.map((name, unit) => {
    const [fill, share] = [el("i"), el("small")];
    const choose = () => activity && point({ layer: activity.layers.length, unit });
    const events = { onpointerenter: choose, onfocus: choose, onclick: choose };
    const element = el("button", { type: "button", ...events }, el("b", {}, name), el("span", {}, fill), share);
    return { element, fill, share };
  });
  const outputs = el(
    "div",
    { class: "mv-outputs", role: "group", "aria-label": "The probability of each answer", onpointerleave },
    ...bars.map((bar) => bar.element),
  );
  const caption = el("p", { class: "mv-help", "aria-live": "polite" });
  const element = el("div", { class: "mv-thinking" }, el("div", {}, canvas, outputs), caption);

  function paint() {
    const { context, width, height } = surface(canvas, paint);
    if (!activity || !width) return;
    const [ink, ...hidden] = activity.layers;
    const [look, lens] = [colours(element), pointed && activity.lens];
    const sizes = activity.layers.map((layer) => layer.length);
    grids = arrange(sizes, width, height - LABELS);
    const coats = [[look.text, (pixel) => (ink[pixel] / 255) * (lens ? 0.22 : 1)]];
    if (lens) coats.push(...signed((pixel) => lens.values[pixel]));
    paintPixels(context, [grids[0].left, grids[0].top, SIDE * grids[0].cell], look.panel, coats);
    context.strokeStyle = look.accent;
    if (!lens) activity.wires.forEach((wires, layer) => paintWires(context, grids[layer], grids[layer + 1], wires));
    hidden.forEach((values, layer) => paintLayer(context, grids[layer + 1], values, look));
    Object.assign(context, { globalAlpha: 1, fillStyle: look.muted, font: `13px ${look.font}`, textAlign: "center" });
    grids.slice(0, -1).forEach(({ left, columns, cell, size }, layer) => {
      const name = layer ? `${size.toLocaleString("en")}${width > 420 ? " units" : ""}` : `${SIDE}×${SIDE} pixels`;
      context.fillText(name, left + (columns * cell) / 2, height - 5);
    });
    if (pointed && pointed.layer <= hidden.length) {
      Object.assign(context, { strokeStyle: look.text, lineWidth: 2 }).beginPath();
      dot(context, centre(grids[pointed.layer], pointed.unit), Math.max(6, grids[pointed.layer].cell));
      context.stroke();
    }
    const answer = pointed?.layer === sizes.length ? pointed.unit : -1;
    bars.forEach((bar, unit) => bar.element.classList.toggle("mv-pointed", unit === answer));
    setText(caption, lens?.words ?? HINT);
  }

  return {
    element,
    paint,
    forget: () => (pointed = null),
    show(next) {
      activity = next;
      const most = Math.max(...(activity.outputs ?? []));
      bars.forEach((bar, unit) => {
        const probability = activity.outputs?.[unit] ?? 0;
        bar.fill.style.transform = `scaleX(${probability})`;
        bar.element.classList.toggle("mv-leading", probability === most);
        setText(bar.share, probability >= 0.01 ? percent(probability) : "");
      });
      paint();
    },
  };
}
