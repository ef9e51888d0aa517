// Draws a network as columns of units joined by edges, and says what is under the pointer.
// A weight is { layer, source, unit } and a unit is { column, unit }. All count from 0; column 0 holds the inputs,
// and the source after a layer's last input is its bias.

const HEAD = 40;
const FOOT = 44;
const ARCH = 16; // the room for a skip's arrow
const SHADES = 8; // edges of one shade and sign are drawn together, the faintest first
const REACH = 5; // how near, in pixels, the pointer has to be to an edge
const DIAMOND = [0, 1, 2, 3].map((corner) => [Math.cos((corner * Math.PI) / 2), Math.sin((corner * Math.PI) / 2)]);

export const columnTitle = (column, sizes) =>
  column === 0 ? "Inputs" : column === sizes.length - 1 ? "Outputs" : `Hidden ${column}`;

export function unitName(scene, { sizes, inputs }, { column, unit }) {
  if (column === 0) return inputs[unit] ?? `pixel ${unit + 1}`;
  if (column < sizes.length - 1) return `unit ${unit + 1}`;
  return scene.regression ? "the output" : `output ${scene.outputs[unit]}`;
}

export function sourceName(scene, lane, { layer, source }) {
  return source === lane.sizes[layer] ? "bias" : unitName(scene, lane, { column: layer, unit: source });
}

/** Words for what `Diagram.blocks` draws. */
export function blockKey({ norm, skips }) {
  const bars = norm === "none" ? "" : ` Bars mark ${norm} normalisation.`;
  return `${bars}${skips.length ? " Arrows are skips: each unit adds the one before it." : ""}`;
}

// Where a weight lies in a frame's (sources + 1, units) array for its layer, or -1 if it is not drawn.
export function entry(columns, sizes, { layer, source, unit }) {
  const [from, to] = [columns[layer], columns[layer + 1]];
  const row = source === sizes[layer] ? from.count : source - from.first;
  const place = unit - to.first;
  const drawn = row >= 0 && (row < from.count || source === sizes[layer]) && place >= 0 && place < to.count;
  return drawn ? row * to.count + place : -1;
}

// Biases are left out: one large bias gradient would thin every edge to nothing.
export function largest(layers, columns, least) {
  let most = least;
  layers.forEach((values, layer) => {
    for (const value of values.subarray(0, -columns[layer + 1].count))
      if (Math.abs(value) > most) most = Math.abs(value);
  });
  return most;
}

export class Diagram {
  // `box` is { widest, tallest, square, left, right, top }: the limits of a unit's size, and the room for labels.
  constructor(context, { width, height, from, to }, ink, { sizes, extras }, columns, box) {
    Object.assign(this, { context, height, ink, sizes, extras, columns });
    const head = HEAD + (box.top ?? 0) + (extras.skips.length ? ARCH : 0);
    const pitch = (count) => Math.min((height - head - FOOT) / Math.max(count, 1), box.tallest * 1.35);
    const span = width - box.left - box.right;
    this.boxes = columns.map(({ count }, column) => {
      const tall = Math.min(box.tallest, pitch(count) - (box.square ? 4 : 2));
      const wide = Math.min(box.square ? tall : box.widest, ((box.square ? 0.55 : 0.7) * span) / columns.length);
      const [w, h] = box.square ? [wide, wide] : [wide, tall];
      const x = box.left + ((span - w) * column) / (columns.length - 1);
      const top = head + (height - head - FOOT - pitch(count) * count + pitch(count) - h) / 2;
      return Array.from({ length: count }, (_, row) => ({ x, y: top + row * pitch(count), w, h }));
    });
    this.centres = this.boxes.map(([first]) => (first ? first.x + first.w / 2 : box.left));
    this.width = width;
    const step = span / (columns.length - 1);
    this.inView = (column) => this.centres[column] > from - 1.5 * step && this.centres[column] < to + step;
  }

  box({ column, unit }) {
    return this.boxes[column]?.[unit - this.columns[column].first];
  }

  eachUnit(visit) {
    this.boxes.forEach((boxes, column) => {
      if (!this.inView(column)) return;
      boxes.forEach((box, row) => {
        visit(box, { column, unit: this.columns[column].first + row }, row);
      });
    });
  }

  text(text, x, y, { align = "center", color = this.ink.text, size = 12, weight = 400, room = Infinity } = {}) {
    const { context } = this;
    Object.assign(context, { font: `${weight} ${size}px ${this.ink.font}`, textAlign: align, fillStyle: color });
    context.textBaseline = "middle";
    let shown = text.length > 80 ? `${text.slice(0, 79)}…` : text;
    while (shown.length > 2 && context.measureText(shown).width > room) shown = `${shown.slice(0, -2)}…`;
    const half = align === "center" ? context.measureText(shown).width / 2 + 2 : 0;
    context.fillText(shown, Math.min(Math.max(x, half), this.width - half), y);
  }

  headings(subtitle) {
    this.columns.forEach(({ first, count }, column) => {
      const [x, size] = [this.centres[column], this.sizes[column]];
      this.text(columnTitle(column, this.sizes), x, 10, { weight: 600, size: 13 });
      this.text(subtitle(column), x, 26, { color: this.ink.muted });
      if (count && count < size) {
        this.text(`${first + 1}–${first + count} of ${size}`, x, this.height - FOOT + 10, { color: this.ink.muted });
      }
    });
  }

  // Sizes are relative to `scale`. With `matters(weight)`, those edges stand out and the others fade.
  // Those that are `idle(weight)` carry nothing, and are left out.
  edges(layers, scale, matters, idle) {
    const { context, ink } = this;
    const groups = Array.from({ length: 2 * SHADES }, () => [[], []]);
    this.eachEdge((weight, from, to, index) => {
      const value = layers[weight.layer][index];
      if (!value || !Number.isFinite(value / scale) || idle?.(weight)) return;
      const shade = Math.min(SHADES - 1, Math.floor((SHADES * Math.abs(value)) / scale));
      groups[2 * shade + (value < 0)][!matters || matters(weight) ? 1 : 0].push([from, to]);
    });
    // Where many edges cross a narrow gap, thick ones would run together.
    const crowd = Math.max(...layers.map((values) => values.length));
    const widest = Math.min(4, Math.max(1.5, (2.5 * (this.centres[1] - this.centres[0])) / crowd));
    const thinning = Math.min(1, Math.max(0.35, (1.4 * (this.centres[1] - this.centres[0])) / crowd));
    for (const strong of [0, 1]) {
      groups.forEach((pair, index) => {
        const size = (index >> 1) / (SHADES - 1);
        context.globalAlpha = strong
          ? Math.min(1, matters ? 0.65 + 0.7 * size : thinning * (0.16 + 0.8 * size ** 1.5))
          : thinning * (0.07 + 0.08 * size);
        context.lineWidth = 0.7 + (widest - 0.7) * size;
        context.strokeStyle = index % 2 ? ink.negative : ink.positive;
        context.setLineDash(index % 2 ? [9, 5] : []);
        // Without a graphics card, one path of many crossing lines is slower than a path for each.
        for (const [from, to] of pair[strong]) {
          context.beginPath();
          context.moveTo(from.x, from.y);
          context.lineTo(to.x, to.y);
          context.stroke();
        }
      });
    }
    context.globalAlpha = 1;
    context.setLineDash([]);
  }

  // A disc on each unit's corner, drawn last so that it lies on top.
  biases(layers, scale) {
    const { context, ink } = this;
    this.eachUnit((box, { column, unit }) => {
      if (!column) return;
      const weight = { layer: column - 1, source: this.sizes[column - 1], unit };
      const value = layers[column - 1][entry(this.columns, this.sizes, weight)];
      const { x, y } = biasSpot(box);
      const radius = 3.5 + 3.5 * Math.sqrt(Math.min(1, Math.abs(value) / scale) || 0);
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fillStyle = value ? (value < 0 ? ink.negative : ink.positive) : ink.paper;
      context.fill();
      Object.assign(context, { lineWidth: 1, strokeStyle: value ? ink.paper : ink.muted });
      context.stroke();
      context.fillStyle = ink.paper;
      context.fillRect(x - radius * 0.6, y - 0.7, radius * 1.2, 1.4);
      if (value > 0) context.fillRect(x - 0.7, y - radius * 0.6, 1.4, radius * 1.2);
    });
  }

  // An arrow over a layer for its skip, and a bar before what is normalised together: a whole layer, or each unit.
  blocks() {
    const { context, ink, extras } = this;
    Object.assign(context, { strokeStyle: ink.text, fillStyle: ink.text, lineWidth: 1.3 });
    for (const column of extras.skips.filter(this.inView)) {
      const [from, to, y] = [this.centres[column - 1] + 5, this.centres[column] - 5, this.boxes[column][0].y - 2];
      context.beginPath();
      context.moveTo(from, y);
      context.bezierCurveTo(from, y - ARCH, to, y - ARCH, to, y);
      context.moveTo(to - 6, y - 4);
      context.lineTo(to, y);
      context.lineTo(to + 2, y - 7);
      context.stroke();
    }
    this.boxes.slice(1, -1).forEach((boxes, index) => {
      if (extras.norm === "none" || !this.inView(index + 1)) return;
      const whole = { ...boxes[0], h: boxes.at(-1).y + boxes[0].h - boxes[0].y };
      for (const { x, y, h } of extras.norm === "layer" ? [whole] : boxes) context.fillRect(x - 4, y, 2, h);
    });
  }

  outline(box, chosen) {
    Object.assign(this.context, { lineWidth: chosen ? 2.5 : 1, strokeStyle: chosen ? this.ink.text : this.ink.line });
    this.context.strokeRect(box.x, box.y, box.w, box.h);
  }

  highlight(weight) {
    const { context } = this;
    const to = this.box({ column: weight.layer + 1, unit: weight.unit });
    const from = this.box({ column: weight.layer, unit: weight.source });
    if (!to) return;
    context.beginPath();
    if (weight.source === this.sizes[weight.layer]) {
      context.arc(biasSpot(to).x, biasSpot(to).y, 9, 0, 2 * Math.PI);
    } else if (from) {
      context.moveTo(exit(from).x, exit(from).y);
      context.lineTo(to.x, to.y + to.h / 2);
    }
    Object.assign(context, { lineWidth: 2.5, strokeStyle: this.ink.text });
    context.stroke();
  }

  /** The middle of a weight's edge, or its bias's disc. Undefined where it is not drawn. */
  spot({ column, unit, source }) {
    const [to, from] = [this.box({ column, unit }), this.box({ column: column - 1, unit: source })];
    if (to && source === this.sizes[column - 1]) return biasSpot(to);
    // Nearer its unit than half way, where edges cross each other.
    return to && from && { x: 0.3 * exit(from).x + 0.7 * to.x, y: 0.3 * exit(from).y + 0.7 * (to.y + to.h / 2) };
  }

  /** A diamond on a weight that was typed, or around such a bias. */
  flag(weight) {
    const { context, ink } = this;
    const spot = this.spot(weight);
    if (!spot) return;
    const bias = weight.source === this.sizes[weight.column - 1];
    const radius = bias ? 12 : 6;
    context.beginPath();
    for (const [x, y] of DIAMOND) context.lineTo(spot.x + radius * x, spot.y + radius * y);
    context.closePath();
    Object.assign(context, { fillStyle: ink.paper, strokeStyle: ink.text, lineWidth: 1.5 });
    if (!bias) context.fill();
    context.stroke();
  }

  eachEdge(visit) {
    for (let layer = 0; layer < this.boxes.length - 1; layer++) {
      if (!this.inView(layer)) continue;
      const [sources, units] = [this.columns[layer], this.columns[layer + 1]];
      const entrances = this.boxes[layer + 1].map(({ x, y, h }) => ({ x, y: y + h / 2 }));
      this.boxes[layer].map(exit).forEach((from, row) => {
        entrances.forEach((to, place) => {
          const weight = { layer, source: sources.first + row, unit: units.first + place };
          visit(weight, from, to, row * units.count + place);
        });
      });
    }
  }

  // { column, unit } for a unit, with `source` as well for a weight into it.
  hit(x, y) {
    let found = null;
    this.eachUnit((box, place) => {
      const spot = biasSpot(box);
      if (place.column && Math.hypot(x - spot.x, y - spot.y) < 7) {
        found = { ...place, source: this.sizes[place.column - 1] };
      } else if (x >= box.x && x <= box.x + box.w && y >= box.y && y <= box.y + box.h) found ??= place;
    });
    if (found) return found;
    let nearest = REACH;
    this.eachEdge(({ layer, source, unit }, from, to) => {
      if (x < from.x || x > to.x) return;
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      const distance = Math.abs(dy * (x - from.x) - dx * (y - from.y)) / Math.hypot(dx, dy);
      if (distance < nearest) [nearest, found] = [distance, { column: layer + 1, unit, source }];
    });
    return found;
  }
}

const exit = ({ x, y, w, h }) => ({ x: x + w, y: y + h / 2 });
const biasSpot = ({ x, y, h }) => ({ x: x - 2, y: y + h - 3 });
