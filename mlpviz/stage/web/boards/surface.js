// A slice of the loss surface, with the lane's own path on it, or full-batch, mini-batch and one-sample descent.

import { el, setText } from "../dom.js";
import { Plot, button, figure, laneSelect, notice, segmented, setRows, slider, stepper } from "./widgets.js";

const CUTS = ["trail", "path", "weights"];
const MARKS = ["●", "■", "◆"];

export default function mount(root, stage) {
  let [scene, corners] = [];
  const lane = laneSelect(stage);
  const cut = segmented("Show", ["The lane's own path", "Three descents", "Two weights"], (index) => {
    stage.setOptions({ cut: CUTS[index], ownStart: false });
    unit.node.hidden = CUTS[index] !== "weights";
  });
  const unit = stepper("Unit", (index) => stage.setOptions({ cutUnit: index }));
  cut.set(Math.max(CUTS.indexOf(stage.view.options.cut), 0));
  unit.node.hidden = CUTS[cut.value] !== "weights";
  const equal = segmented("Give each the same", ["Updates", "Samples"], (index) => {
    stage.setOptions({ equal: index ? "rows" : "updates" });
  });
  equal.set(Number(stage.view.options.equal === "rows"));
  const startAt = (startX, startY) => stage.setOptions({ ownStart: true, startX, startY });
  const across = slider("Start, across", 100, (place) => startAt(place, up.value));
  const up = slider("Start, up", 100, (place) => startAt(across.value, place));
  const rate = slider("Learning rate", 6, (index) => stage.setOptions({ rate: index }));
  const map = new Plot("Contour map of the loss. The caption says what is drawn on it.", ({ x, y }) => {
    if (!corners) return;
    const place = (value, [low, high]) => Math.round((100 * (value - low)) / (high - low));
    startAt(place(x, corners[0]), place(y, corners[1]));
  });
  const curves = new Plot("The loss along each path on the map");
  const [rows, caption, trouble] = [el("tbody"), el("p", { class: "inside-note" }), notice()];
  const progress = el("progress", { max: 1, "aria-label": "Working out the surface" });
  const head = ["Descent", "Batch", "Updates", "Samples read", "Final loss"].map((name) =>
    el("th", { scope: "col" }, name),
  );
  const reset = button("Usual start", () => stage.setOptions({ ownStart: false }));
  const results = el("table", { class: "inside-results" }, el("thead", {}, el("tr", {}, ...head)), rows);
  const settings = el("div", { class: "inside-controls" }, rate.node, across.node, up.node, reset);
  const forDescents = [equal.node, results, settings];
  for (const node of forDescents) node.hidden = true;
  root.append(
    el("div", { class: "inside-controls" }, lane.node, cut.node, unit.node, progress),
    trouble.node,
    el(
      "div",
      { class: "inside-surface" },
      el("div", { class: "inside-terrain" }, map.node, caption),
      el("div", { class: "inside-column" }, equal.node, results, curves.node, settings),
    ),
  );

  return {
    setScene(next) {
      scene = next;
      lane.offer(scene.lanes);
    },
    paint(frame) {
      lane.set(frame.lane);
      unit.set(frame.unit, scene.lanes[frame.lane].sizes[1]);
    },
    setDetails(details) {
      trouble.set(details.trouble);
      progress.style.visibility = details.pending ? "" : "hidden";
      progress.value = details.progress ?? 0;
      if (!details.map) return;
      corners = details.corners;
      map.show(details.map);
      curves.show(details.curves);
      setText(caption, details.caption);
      for (const node of forDescents) node.hidden = !details.results;
      if (!details.results) return;
      rate.set(details.rateIndex, figure(details.rate, 2));
      across.set(details.start[0]);
      up.set(details.start[1]);
      const cells = details.results.map(({ name, batch, updates, rowsRead, loss }, index) => [
        `${MARKS[index]} ${name}`,
        ...[batch, updates, rowsRead].map((count) => count.toLocaleString("en")),
        loss === null ? "flew off" : figure(loss, 4),
      ]);
      setRows(rows, cells);
      details.results.forEach(({ colour }, index) => {
        rows.children[index].style.setProperty("--swatch", colour);
      });
    },
  };
}
