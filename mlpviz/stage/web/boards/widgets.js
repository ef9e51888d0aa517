// The Inside page's small controls and drawing surfaces.
import { Chart } from "../chart.js";
import { el, setOptions, setText, surface, theme } from "../dom.js";
import { standingChip } from "./standing.js";

export function figure(value, digits) {
  if (!Number.isFinite(value)) return "–";
  const rounded = Number(value.toPrecision(digits));
  const ordinary = !rounded || (Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < 1e5);
  return (ordinary ? rounded.toString() : rounded.toExponential().replace("+", "")).replaceAll("-", "−");
}

export const button = (label, onclick, main) =>
  el("button", { type: "button", class: main && "inside-main", onclick }, label);

const labelled = (label, ...parts) => el("label", {}, el("span", { class: "inside-label" }, label), ...parts);

// Frames keep arriving while a person types or drags, and must not undo what they are doing.
function follow(input, value) {
  const busy = performance.now() - (input.touched ?? -Infinity) < 1500;
  if (!busy && input.value !== `${value}`) input.value = value;
}

function editable(tag, attributes, onchange) {
  const touch = () => {
    input.touched = performance.now();
  };
  const input = el(tag, { ...attributes, oninput: touch, onchange });
  return input;
}

export function select(label, choose) {
  const input = editable("select", { "aria-label": label }, () => choose(input.selectedIndex));
  let offered;
  return {
    node: labelled(label, input),
    offer(labels) {
      if (offered !== JSON.stringify(labels)) setOptions(input, labels, [...labels.keys()]);
      offered = JSON.stringify(labels);
    },
    set: (index) => follow(input, index),
  };
}

/** Lanes go by the numbers that they have in the race, and the chosen one's standing is shown beside it. */
export function laneSelect(stage, label = "Lane", choose = (lane) => stage.setView({ lane })) {
  const [lane, chip] = [select(label, choose), standingChip()];
  return {
    node: el("span", { class: "mv-row" }, lane.node, chip),
    offer: (lanes) => lane.offer(lanes.map((each, index) => `${index + 1}. ${each.label}`)),
    set(index) {
      lane.set(index);
      if (chip.dataset.lane === `${index}`) return;
      chip.dataset.lane = index;
      chip.hidden = true; // until the details of this lane's frame
    },
  };
}

/** Shows a count from 1 and reports it from 0. */
export function stepper(label, choose) {
  const input = editable("input", { type: "number", min: 1, step: 1, "aria-label": label }, () => {
    input.value = Math.min(Math.max(Math.round(Number(input.value)) || 1, 1), Number(input.max) || 1);
    input.touched = undefined;
    choose(input.value - 1);
  });
  const after = el("span", { class: "inside-after" });
  return {
    node: labelled(label, input, after),
    set(index, count, text = `of ${count.toLocaleString("en")}`) {
      if (input.max !== `${count}`) input.max = count;
      if (index !== input.shown || input !== document.activeElement) follow(input, index + 1);
      input.shown = index;
      setText(after, text);
    },
  };
}

export function slider(label, max, choose) {
  const input = editable("input", { type: "range", min: 0, max, "aria-label": label }, () => {
    input.touched = undefined;
    choose(Number(input.value));
  });
  const after = el("b");
  return {
    node: el("label", { class: "inside-slider" }, el("span", { class: "inside-label" }, label, " ", after), input),
    get value() {
      return Number(input.value);
    },
    set(value, text = "") {
      follow(input, value);
      setText(after, text);
      if (text) input.setAttribute("aria-valuetext", text);
    },
  };
}

/** Switches one of the stage's options. */
export function checkbox(label, stage, option) {
  const onchange = () => stage.setOptions({ [option]: input.checked });
  const input = el("input", { type: "checkbox", checked: stage.view.options[option] === true, onchange });
  // Python may choose for a viewer who has not.
  const suggest = (on) => option in stage.view.options || (input.checked = on);
  return { node: el("label", {}, input, label), suggest };
}

export function segmented(label, names, choose) {
  const press = (index) => {
    control.set(index);
    choose(index);
  };
  const buttons = names.map((name, index) => button(name, () => press(index)));
  const group = el("span", { class: "inside-segments", role: "group", "aria-label": label }, ...buttons);
  const control = {
    node: el("span", { class: "mv-row" }, el("span", { class: "inside-label", "aria-hidden": "true" }, label), group),
    set(index) {
      if (index === control.value) return;
      control.value = index;
      for (const [place, each] of buttons.entries()) each.setAttribute("aria-pressed", place === index);
    },
  };
  control.set(0);
  return control;
}

/** Says why there is nothing to show. The style sheet hides whatever comes after it meanwhile. */
export function notice() {
  const node = el("p", { class: "inside-notice", role: "status", hidden: true });
  return {
    node,
    set(text) {
      node.hidden = !text;
      setText(node, text ?? "");
    },
  };
}

export function edgeLegend() {
  const swatch = (kind) => el("i", { class: `inside-${kind}` });
  const scale = el("span");
  const keys = ["positive", "negative"].map((kind) => el("span", {}, swatch(kind), kind));
  const node = el("p", { class: "inside-legend" }, ...keys, el("span", {}, "⊕ ⊖ bias"), scale);
  return {
    node,
    set(text, ink) {
      setText(scale, text);
      for (const kind of ["positive", "negative"]) node.style.setProperty(`--${kind}`, ink[kind]);
    },
  };
}

/** Fills a table's body with text. The first cell of a row heads it. */
export function setRows(body, rows, marked = -1) {
  while (body.children.length > rows.length) body.lastChild.remove();
  rows.forEach((cells, index) => {
    const blank = () => el("tr", {}, ...cells.map((_, cell) => (cell ? el("td") : el("th", { scope: "row" }))));
    const row = body.children[index] ?? body.appendChild(blank());
    row.classList.toggle("inside-marked", index === marked);
    for (const [cell, text] of cells.entries()) setText(row.children[cell], text);
  });
}

const WIDEST_CANVAS = 1600; // of a wider drawing, such as a deep network's, only the part in view is painted

/** A canvas that scrolls sideways when its drawing needs more room than there is. */
export class Sheet {
  constructor(stage, repaint) {
    Object.assign(this, { stage, repaint, canvas: el("canvas", { role: "img" }) });
    this.track = el("div", {}, this.canvas);
    this.node = el("div", { class: "inside-sheet", onscroll: () => this.windowed && repaint() }, this.track);
    this.from = 0;
  }

  begin(leastWidth = 0) {
    this.track.style.minWidth = `${leastWidth}px`;
    this.windowed = leastWidth > WIDEST_CANVAS && leastWidth > this.node.clientWidth;
    this.canvas.style.width = this.windowed ? `${this.node.clientWidth}px` : "";
    this.from = this.windowed ? this.node.scrollLeft : 0;
    const { context, width, height } = surface(this.canvas, this.repaint);
    const size = { width: this.windowed ? leastWidth : width, height, from: this.from, to: this.from + width };
    context.translate(-this.from, 0);
    const colours = this.stage.colours ?? theme(this.node);
    const own = this.stage.player.scene.inks[Number(colours.dark)];
    return { context, size, ink: { ...colours, ...own, line: "rgb(138 144 160 / 55%)", panel: colours.grid } };
  }

  /** Scrolls to a place in the drawing, if it is out of view. */
  reveal(x) {
    const { scrollLeft, clientWidth } = this.node;
    if (x < scrollLeft + 40 || x > scrollLeft + clientWidth - 40) this.node.scrollLeft = x - clientWidth / 2;
  }

  describe(text) {
    if (this.canvas.ariaLabel !== text) this.canvas.setAttribute("aria-label", text);
  }

  /** `move` gets no place when the pointer leaves. */
  onPointer(move, click) {
    this.canvas.addEventListener("pointermove", (event) => move(this.from + event.offsetX, event.offsetY));
    this.canvas.addEventListener("pointerleave", () => move());
    this.canvas.addEventListener("click", (event) => click(this.from + event.offsetX, event.offsetY));
  }

  /** `press(key)` says whether it used the key. */
  onKey(press) {
    this.canvas.tabIndex = 0;
    this.canvas.setAttribute("role", "application");
    this.canvas.addEventListener("keydown", (event) => press(event.key) && event.preventDefault());
  }
}

const waiting = [];

// A chart takes a frame or so to draw, so they take turns, and the canvases keep moving in between.
async function drawWaiting() {
  while (waiting.length) {
    await new Promise(requestAnimationFrame);
    await waiting[0].chart.show(waiting[0].figure).catch(console.error);
    const plot = waiting.shift();
    if (plot.figure !== plot.chart.figure) waiting.push(plot);
  }
}

/** A chart that is only redrawn while it is on screen. */
export class Plot {
  constructor(description, onClick) {
    this.node = el("div", { class: "inside-plot", role: "img", "aria-label": description });
    this.chart = new Chart(this.node, onClick);
    const watcher = new IntersectionObserver(
      (entries) => {
        this.visible = entries.at(-1).isIntersecting;
        if (!this.node.isConnected) watcher.disconnect();
        else if (this.figure) this.show(this.figure);
      },
      { scrollMargin: "100px" },
    );
    watcher.observe(this.node);
  }

  show(figure) {
    this.figure = figure;
    if (this.visible && !waiting.includes(this) && waiting.push(this) === 1) drawWaiting();
  }
}
