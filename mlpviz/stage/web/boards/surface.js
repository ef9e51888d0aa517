// A slice of the loss surface, with full-batch, mini-batch and one-sample descent on it.

import { el } from "../dom.js";
import { Plot, button, figure, laneSelect, notice, segmented, setRows, slider, stepper } from "./widgets.js";

const CUTS = {
  path: "The plane through this lane's weights at step 0, now, and a moment between (✕).",
  weights: "Two weights into one first-layer unit vary; all others stay as they are now (✕).",
};
const MARKS = ["●", "■", "◆"];

export default function mount(root, stage) {
  let [scene, corners] = [];
  const lane = laneSelect(stage);
  const cut = segmented("Slice", ["Along the training path", "Two weights"], (index) => {
    stage.setOptions({ cut: Object.keys(CUTS)[index], ownStart: false });
    unit.node.hidden = !index;
  });
  const unit = stepper("Unit", (index) => stage.setOptions({ cutUnit: index }));
  cut.set(Number(stage.view.options.cut === "weights"));
  unit.node.hidden = !cut.value;
  const equal = segmented("Give each the same", ["Updates", "Samples"], (index) => {
    stage.setOptions({ equal: index ? "rows" : "updates" });
  });
  equal.set(Number(stage.view.options.equal === "rows"));
  const startAt = (startX, startY) => stage.setOptions({ ownStart: true, startX, startY });
  const across = slider("Start, across", 100, (place) => startAt(place, up.value));
  const up = slider("Start, up", 100, (place) => startAt(across.value, place));
  const rate = slider("Learning rate", 6, (index) => stage.setOptions({ rate: index }));
  const map = new Plot(
    "Contour map of the loss with three paths of descent. The table gives their results.",
    ({ x, y }) => {
      const place = (value, [low, high]) => Math.round((100 * (value - low)) / (high - low));
      startAt(place(x, corners[0]), place(y, corners[1]));
    },
  );
  const curves = new Plot("The loss along each of the three paths");
  const [rows, caption, trouble] = [el("tbody"), el("p", { class: "inside-note" }), notice()];
  const progress = el("progress", { max: 1, "aria-label": "Working out the surface" });
  const head = ["Descent", "Batch", "Updates", "Samples read", "Final loss"].map((name) =>
    el("th", { scope: "col" }, name),
  );
  const reset = button("Usual start", () => stage.setOptions({ ownStart: false }));
  root.append(
    el("div", { class: "inside-controls" }, lane.node, cut.node, unit.node, progress),
    trouble.node,
    el(
      "div",
      { class: "inside-surface" },
      el("div", { class: "inside-terrain" }, map.node, caption),
      el(
        "div",
        { class: "inside-column" },
        equal.node,
        el("table", { class: "inside-results" }, el("thead", {}, el("tr", {}, ...head)), rows),
        curves.node,
        el("div", { class: "inside-controls" }, rate.node, across.node, up.node, reset),
      ),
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
      caption.textContent =
        `Epoch ${figure(details.epoch, 4)}, loss on ${details.rows} training samples. ${CUTS[details.cut]} ` +
        "The three descents start at ○ and are held to this plane, so its heights are their true losses. " +
        "Click the map to start elsewhere.";
    },
  };
}
