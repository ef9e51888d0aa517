// The board for data with one input: each lane's fitted curve over the data points.
import { el, setText, surface } from "../dom.js";
import { drawFit, plainPoints } from "./lines.js";
import maps from "./maps.js";

export default function mount(root, stage) {
  const onchange = () => stage.setOptions({ parts: box.checked });
  const box = el("input", { type: "checkbox", checked: stage.view.options.parts !== false, onchange });
  const toggle = el("label", { class: "mv-row" }, box, "Units' parts");
  const note = el("span", { class: "mv-help" });
  let latest;

  function paint(canvases, frame, scene) {
    latest = [canvases, frame, scene];
    canvases.forEach((canvas, lane) => {
      const target = surface(canvas, lane ? undefined : () => requestAnimationFrame(() => paint(...latest)));
      drawFit(target, frame.fits[lane], frame.places, scene, stage.colours, scene.lanes[lane].colour);
    });
    toggle.hidden = !scene.partsNote || Boolean(scene.recorded);
    setText(note, frame.fits.some(({ parts }) => parts.length) ? scene.partsNote : "");
  }

  return maps(root, stage, {
    kind: "mv-map mv-fit",
    title: (scene, lane) => `${scene.regression ? "Fitted curve" : "Class probabilities"} of ${lane}, over the points`,
    marks: plainPoints,
    tools: [toggle, note],
    paint,
  });
}
