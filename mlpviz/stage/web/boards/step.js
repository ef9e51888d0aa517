// One step by hand: the diagram, its controls, and the cards with the formulas.

import { el, setText } from "../dom.js";
import { cardPanel } from "./cards.js";
import { Diagram, blockKey, columnTitle, largest, sourceName, unitName } from "./diagram.js";
import { Sheet, button, edgeLegend, figure, laneSelect, notice, segmented, select, stepper } from "./widgets.js";

const [FORWARD, LOSS, BACKWARD, UPDATE] = [0, 1, 2, 3];
const PHASES = ["1 Forward", "2 Loss", "3 Backward", "4 Update"];
const STORIES = [
  "The sample moves to the right. Each box holds a unit's activation a; the edges are weights.",
  "The outputs are compared with the targets t. The loss is one number for how far off they are.",
  "The error moves to the left. Each shaded box holds a unit's error δ; the edges are weights.",
  "Every weight moves against the batch's mean gradient. The edges are this sample's gradients.",
];

// Every stop on the way: forward through the layers, the loss, back through the layers, and the update.
function walk(layers) {
  const each = Array.from({ length: layers }, (_, layer) => layer);
  return [
    ...each.map((layer) => [FORWARD, layer]),
    [LOSS, layers - 1],
    ...each.map((layer) => [BACKWARD, layers - 1 - layer]),
    [UPDATE, 0],
  ];
}

export default function mount(root, stage) {
  if (stage.player.playing) stage.player.pause(); // numbers can only be followed while they hold still
  let [scene, frame, diagram, followed] = [];
  // From the options and not from the frame, so that two quick clicks on Next go two stops.
  const at = () => ({
    phase: stage.view.options.phase ?? FORWARD,
    layer: Math.min(stage.view.options.layer ?? 0, layers() - 1),
  });
  const go = stage.setOptions;
  const layers = () => scene.lanes[frame?.lane ?? 0].sizes.length - 1;
  const jump = (phase, layer) => go(layer === at().layer ? { phase } : { phase, layer, unit: 0, source: -1 });
  const move = (by) => {
    const stops = walk(layers());
    const here = stops.findIndex(([p, l]) => p === at().phase && (p % 2 || l === at().layer));
    jump(...stops.at((here + by) % stops.length));
  };

  const lane = laneSelect(stage);
  const sample = stepper("Sample", (index) => go({ sample: index }));
  const phases = segmented("Walk", PHASES, (phase) => jump(phase, [0, layers() - 1, layers() - 1, at().layer][phase]));
  const layer = select("Layer", (index) => jump(at().phase, index));
  const unit = stepper("Unit", (index) => go({ unit: index }));
  const source = stepper("Weight from", (index) => go({ source: index }));
  const sheet = new Sheet(stage, () => paint(frame));
  const thumbnail = el("canvas", { class: "inside-sample", role: "img", "aria-label": "The sample's picture" });
  const [legend, story, trouble] = [edgeLegend(), el("p", { class: "inside-story" }), notice()];
  const buttons = el(
    "div",
    { class: "inside-pair" },
    button("Back", () => move(-1)),
    button("Next", () => move(1), true),
  );
  const cards = cardPanel(stage);
  const picker = el("div", { class: "inside-controls" }, layer.node, unit.node, source.node, legend.node);
  const stops = el("div", { class: "inside-stops" }, phases.node, buttons);
  const both = el(
    "div",
    { class: "inside-step" },
    el("div", { class: "inside-walk" }, story, el("div", { class: "inside-beside" }, thumbnail, sheet.node), picker),
    cards.node,
  );
  root.append(el("div", { class: "inside-controls" }, lane.node, sample.node, stops), trouble.node, both);

  sheet.onPointer(
    (x, y) => {
      sheet.canvas.style.cursor = x !== undefined && diagram?.hit(x, y)?.column ? "pointer" : "";
    },
    (x, y) => {
      const hit = diagram?.hit(x, y);
      if (!hit?.column) return;
      // A weight's story is its gradient, which only the way back tells.
      const phase = "source" in hit ? Math.max(at().phase, BACKWARD) : at().phase === LOSS ? FORWARD : at().phase;
      go({ phase, layer: hit.column - 1, unit: hit.unit, source: hit.source ?? -1 });
    },
  );

  function paint(next) {
    if (!next || !scene) return;
    frame = next;
    lane.set(frame.lane);
    trouble.set(frame.trouble);
    if (frame.trouble) return;
    const { sizes } = scene.lanes[frame.lane];
    const { chosen, phase } = frame;
    const count = (value) => value.toLocaleString("en");
    sample.set(
      frame.sample,
      frame.samples,
      `of ${count(frame.samples)} in the next batch (row ${count(frame.row + 1)})`,
    );
    phases.set(phase);
    // The next batch has another strongest input, but the weight that was promised a value has to stay in sight.
    if (phase === UPDATE && at().phase === UPDATE && at().layer === chosen.layer && !(stage.view.options.source >= 0))
      stage.view.options = { ...stage.view.options, source: chosen.source };
    layer.offer(sizes.slice(1).map((_, index) => columnTitle(index + 1, sizes)));
    layer.set(chosen.layer);
    unit.set(chosen.unit, sizes[chosen.layer + 1]);
    source.set(
      chosen.source,
      sizes[chosen.layer] + 1,
      `(${sourceName(scene, scene.lanes[frame.lane], chosen)}${chosen.source < sizes[chosen.layer] ? "; the bias is last" : ""})`,
    );
    source.node.hidden = phase < BACKWARD;
    layer.node.hidden = unit.node.hidden = phase === LOSS;
    const { extras } = scene.lanes[frame.lane];
    both.classList.toggle("inside-long", extras.norm !== "none" || extras.dropout > 0 || extras.skips.length > 0);
    const dropped = extras.dropout ? " Dashed units drop out in this update." : "";
    setText(story, `${STORIES[phase]} Click any unit or edge.${blockKey(extras)}${dropped}`);
    if (stage.player.playing) cards.show({ cards: [] });
    thumbnail.hidden = !frame.pixels;
    if (frame.pixels)
      drawSample(thumbnail, scene.imageSide, frame.pixels, chosen.layer || phase < BACKWARD ? -1 : chosen.source);
    draw(sizes, chosen, phase);
  }

  function draw(sizes, chosen, phase) {
    const last = sizes.length - 1;
    const left = scene.imageSide ? 62 : scene.lanes[frame.lane].inputs.some((name) => name.length > 4) ? 110 : 34;
    const nameRoom = scene.regression ? 0 : scene.outputs.some((name) => name.length > 2) ? 90 : 18;
    const { context, size, ink } = sheet.begin(left + nameRoom + 80 + 82 * sizes.length);
    const box = { widest: 72, tallest: 26, left, right: nameRoom + 80 };
    diagram = new Diagram(context, size, ink, scene.lanes[frame.lane], frame.columns, box);
    const centre = diagram.centres[phase === LOSS ? last : chosen.layer + 1];
    if (centre !== followed) sheet.node.scrollLeft = centre - 0.6 * sheet.node.clientWidth; // on a narrow screen
    followed = centre;
    const values = phase === UPDATE ? frame.gradients : frame.weights;
    const scale = largest(values, frame.columns, 1e-30);
    const into = (w) => w.layer === chosen.layer && w.unit === chosen.unit;
    const outOf = (w) => w.layer === chosen.layer + 1 && w.source === chosen.unit;
    const showsError = (column) => phase >= BACKWARD && column > chosen.layer;
    const reached = (column) => phase !== FORWARD || column <= chosen.layer + 1;
    diagram.headings((column) => (showsError(column) ? "error δ" : column ? "activation a" : scene.inputsAre));
    diagram.edges(values, scale, [into, () => false, outOf, null][phase]);
    if (phase >= BACKWARD) diagram.highlight(chosen);
    diagram.eachUnit((box, place, row) => {
      const { column, unit } = place;
      const [y, value] = [box.y + box.h / 2, showsError(column) ? frame.delta[column - 1][row] : frame.a[column][row]];
      context.fillStyle = showsError(column) ? ink.panel : ink.paper;
      context.fillRect(box.x, box.y, box.w, box.h);
      const out = frame.dropped[column][row];
      context.setLineDash(out ? [3, 3] : []);
      diagram.outline(box, phase === LOSS ? column === last : column === chosen.layer + 1 && unit === chosen.unit);
      context.setLineDash([]);
      const color = reached(column) && !out ? ink.text : ink.muted;
      diagram.text(reached(column) ? figure(value, 3) : "?", box.x + box.w / 2 + 1, y + 0.5, { color });
      if (!column)
        diagram.text(unitName(scene, scene.lanes[frame.lane], place), box.x - 6, y, { align: "right", room: left - 7 });
      if (column < last) return;
      const x = box.x + box.w + 7;
      if (nameRoom) diagram.text(scene.outputs[unit], x, y, { align: "left", room: nameRoom, weight: 600 });
      diagram.text(`t = ${figure(frame.targets[unit], 3)}`, x + nameRoom + 2, y, { align: "left", color: ink.muted });
    });
    diagram.blocks();
    diagram.biases(values, scale);
    if (phase !== FORWARD) {
      diagram.text(`loss ${figure(frame.loss, 4)}`, diagram.centres[last], size.height - 12, { weight: 600, size: 14 });
    }
    legend.set(`full thickness: ${figure(scale, 2)}`, ink);
    sheet.describe(`Row ${frame.row + 1} in a network with layers of ${sizes.join(", ")} units. ${STORIES[phase]}`);
  }

  return {
    setScene(next) {
      [scene, frame, diagram] = [next];
      lane.offer(scene.lanes);
    },
    paint,
    setDetails: cards.show,
  };
}

function drawSample(canvas, side, pixels, marked) {
  const zoom = Math.ceil(112 / side);
  canvas.width = canvas.height = side * zoom;
  const context = canvas.getContext("2d");
  const corner = (index) => [(index % side) * zoom, Math.floor(index / side) * zoom];
  pixels.forEach((grey, index) => {
    context.fillStyle = `rgb(${grey} ${grey} ${grey})`;
    context.fillRect(...corner(index), zoom, zoom);
  });
  if (marked < 0 || marked >= pixels.length) return;
  const [x, y] = corner(marked);
  Object.assign(context, { strokeStyle: "#ff7a00", lineWidth: 2 });
  context.strokeRect(x - 2, y - 2, zoom + 4, zoom + 4);
}
