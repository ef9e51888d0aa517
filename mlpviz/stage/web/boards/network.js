// The live network: edges by sign and size, and in each unit a picture of what it responds to.

import { el, setText } from "../dom.js";
import { Diagram, blockKey, largest } from "./diagram.js";
import { Inspector } from "./inspector.js";
import { drawTile } from "./tiles.js";
import { Typing } from "./typing.js";
import { Sheet, checkbox, edgeLegend, figure, laneSelect, notice, segmented, select, stepper } from "./widgets.js";
import { WIRING_HEAD, Wiring } from "./wiring.js";

const MAPS = "Each square is one unit's activation across the input plane.";
const SLICES = "Each square is one unit's activation as the two chosen inputs vary, with the others at their means.";
const PICTURES = "First-layer squares show a weight for each pixel; later ones, the mean activation on each class.";
const CURVES = "Each square is one unit's activation along the input.";
const REST_MS = 150; // of the pointer on a unit
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const DEEP = 12; // layers, from which the diagram is too long to find one by scrolling

function asTested({ norm, dropout }) {
  const running = norm === "batch" ? " Squares use its running statistics, and gradients the samples' own." : "";
  return `${running}${dropout ? " Dropout acts only in updates, so it is off here." : ""}`;
}

export default function mount(root, stage) {
  let [scene, frame, diagram, hovered, pinned, resting] = [];
  const lane = laneSelect(stage);
  const edges = segmented("Edges show", ["Weights", "Gradients"], () => paint(frame));
  const stretch = checkbox("Boost faint units", stage, "stretch");
  const axes = [
    select("Across", (across) => stage.setOptions({ across })),
    select("Up", (up) => stage.setOptions({ up })),
  ];
  const pager = stepper("Wide layers, page", (page) => stage.setOptions({ page }));
  const finder = stepper(
    "Go to layer",
    (layer) => diagram && visit({ column: layer + 1, unit: frame.columns[layer + 1].first }),
  );
  const sheet = new Sheet(stage, () => paint(frame));
  const [legend, caption, trouble] = [edgeLegend(), el("p", { class: "inside-note" }), notice()];
  const inspector = new Inspector(stage);
  const wiring = new Wiring(stage, sheet.track);
  const typing = new Typing(
    stage,
    (weight) => focus(null, weight),
    () => sheet.canvas.focus({ preventScroll: true }),
  );
  sheet.track.append(typing.node);
  root.append(
    el(
      "div",
      { class: "inside-controls" },
      lane.node,
      edges.node,
      stretch.node,
      pager.node,
      finder.node,
      ...axes.map(({ node }) => node),
      wiring.node,
    ),
    trouble.node,
    el("div", { class: "inside-split" }, el("div", {}, sheet.node, legend.node, caption), inspector.node),
  );

  function focus(hover, pin) {
    [hovered, pinned] = [hover, pin];
    paint(frame);
    // The unit in the panel is drawn finer from the next frames on. A paused race has none coming, so it asks.
    const { column = -1, unit = 0 } = hovered ?? pinned ?? {};
    const { options } = stage.view;
    if (column === (options.largeColumn ?? -1) && unit === (options.largeUnit ?? 0)) return;
    stage.view.options = { ...options, largeColumn: column, largeUnit: unit };
    clearTimeout(resting);
    resting = setTimeout(() => stage.player.playing || stage.player.refresh(), REST_MS);
  }

  /** A weight or a bias opens the box to type it in. */
  function choose(place) {
    if (scene.editable && place && "source" in place) typing.open(scene, frame, place);
    else typing.close();
    focus(null, place);
  }

  function visit(place) {
    sheet.reveal(diagram.centres[place.column]);
    choose(place);
  }

  sheet.onPointer(
    (x, y) => focus(x === undefined ? null : diagram?.hit(x, y), pinned),
    (x, y) => choose(diagram?.hit(x, y)),
  );
  sheet.onKey((key) => {
    if (key === "Escape") choose(null);
    if (key === "Enter" && scene.editable && pinned && diagram?.box(pinned)) {
      if (pinned.column) choose({ source: diagram.sizes[pinned.column - 1], ...pinned });
      else wiring.act({ kind: "switch", source: scene.wiring[frame.lane].numbers[pinned.unit] });
      return true;
    }
    if (!(key in ARROWS) || !diagram) return key === "Escape";
    const [across, down] = ARROWS[key];
    const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
    const { columns } = frame;
    const from = diagram.box(pinned ?? {}) ? pinned : null;
    const column = clamp(from ? from.column + across : 1, columns[0].count ? 0 : 1, columns.length - 1);
    const row = from ? from.unit - columns[from.column].first + down : 0;
    visit({ column, unit: columns[column].first + clamp(row, 0, columns[column].count - 1) });
    return true;
  });

  function paint(next) {
    if (!next || !scene) return;
    frame = next;
    lane.set(frame.lane);
    trouble.set(frame.trouble);
    if (frame.trouble) {
      diagram = null;
      return;
    }
    const { sizes, activation, label, extras } = scene.lanes[frame.lane];
    const kind = edges.value ? "gradients" : "weights";
    const scale = largest(frame[kind], frame.columns, edges.value ? 1e-30 : frame.reference);
    const roomFor = (names) => Math.min(110, 18 + 7 * Math.max(2, ...names.map((name) => name.length)));
    const { off, typed } = scene.wiring[frame.lane];
    const [inset, top] = scene.editable ? [off.length ? 18 : 0, WIRING_HEAD] : [0, 0]; // for the switches and buttons
    const [left, right] = [
      inset + roomFor(scene.lanes[frame.lane].inputs),
      roomFor(scene.regression ? [] : scene.outputs),
    ];
    const { context, size, ink } = sheet.begin(left + right + 76 * (sizes.length - 1));
    const box = { tallest: 60, square: true, left, right, top };
    diagram = new Diagram(context, size, ink, scene.lanes[frame.lane], frame.columns, box);
    const target = [hovered, pinned].find((each) => each && diagram.box(each));

    const touches = (column, unit) => target.column === column && target.unit === unit;
    const strong = (w) => touches(w.layer + 1, w.unit) || (!("source" in target) && touches(w.layer, w.source));
    diagram.headings((column) => (column % (sizes.length - 1) ? `${sizes[column]} ${activation}` : `${sizes[column]}`));
    diagram.edges(frame[kind], scale, target && strong, ({ layer, source }) => !layer && off[source]);
    if (frame.input) drawPixels(context, ink);
    diagram.eachUnit((box, { column, unit }, row) => {
      drawTile(context, box, frame, column, row, ink);
      diagram.outline(box, target && touches(column, unit));
      const [y, room] = [box.y + box.h / 2, (column ? right : left - inset) - 8];
      if (!column) {
        const style = { align: "right", room, size: 13, color: off[unit] ? ink.muted : ink.text };
        diagram.text(scene.lanes[frame.lane].inputs[unit], box.x - 6 - inset, y, style);
      }
      if (column === sizes.length - 1 && !scene.regression) {
        diagram.text(scene.outputs[unit], box.x + box.w + 6, y, { align: "left", room, size: 13 });
      }
    });
    diagram.blocks();
    diagram.biases(frame[kind], scale);
    if (target && "source" in target) diagram.highlight({ ...target, layer: target.column - 1 });
    const arrived = typed.filter(({ epoch }) => epoch <= frame.epoch);
    for (const weight of arrived) diagram.flag(weight);
    wiring.show(scene, frame.lane, diagram);
    typing.show(scene, frame, pinned, diagram, size);
    frame.typical[kind].forEach((value, layer) => {
      const x = (diagram.centres[layer] + diagram.centres[layer + 1]) / 2;
      const word = diagram.centres[1] - diagram.centres[0] > 110 ? "typically " : "";
      diagram.text(`${word}±${figure(value, 2)}`, x, size.height - 12, { color: ink.muted });
    });

    finder.node.hidden = sizes.length - 1 < DEEP;
    finder.set(Math.max((pinned?.column ?? 0) - 1, 0), sizes.length - 1);
    pager.set(frame.page, frame.pages);
    pager.node.hidden = frame.pages < 2;
    legend.set(`full thickness: ${figure(scale, 2)}${arrived.length ? "\u2003◇ typed" : ""}`, ink);
    const squares = frame.input ? PICTURES : frame.fit ? CURVES : scene.sliced ? SLICES : MAPS;
    const meaning = edges.value ? " A gradient is how fast the loss grows with a weight." : "";
    setText(
      caption,
      `${squares} Under each layer is the typical size of its ${kind}.${meaning}${blockKey(extras)}${asTested(extras)}`,
    );
    const keys = `Arrow keys choose a unit${scene.editable ? ", and Enter changes it" : ""}.`;
    sheet.describe(`Diagram of the lane ${label}, with layers of ${sizes.join(", ")} units. ${keys}`);
    inspector.show(scene, frame, target);
  }

  // Hundreds of pixels cannot each have an edge, so the picture is joined to each unit by one plain line.
  function drawPixels(context, ink) {
    const side = 56;
    const [x, y] = [6, (diagram.boxes[1][0].y + diagram.boxes[1].at(-1).y + diagram.boxes[1][0].h - side) / 2];
    context.beginPath();
    for (const box of diagram.boxes[1]) {
      context.moveTo(x + side, y + side / 2);
      context.lineTo(box.x, box.y + box.h / 2);
    }
    Object.assign(context, { lineWidth: 1, strokeStyle: ink.line });
    context.stroke();
    context.drawImage(frame.input, x, y, side, side);
  }

  return {
    setScene(next) {
      if (next.origin !== scene?.origin) {
        [hovered, pinned, inspector.points] = [];
        stage.view.options = { ...stage.view.options, largeColumn: -1 };
      }
      [scene, frame, diagram] = [next];
      for (const axis of axes) {
        axis.offer(scene.axes);
        axis.node.hidden = !scene.sliced;
      }
      lane.offer(scene.lanes);
    },
    paint,
    setDetails(details) {
      inspector.points = details.points;
      for (const [index, name] of (details.axes ?? []).entries()) axes[index].set(scene.axes.indexOf(name));
      paint(frame);
    },
  };
}
