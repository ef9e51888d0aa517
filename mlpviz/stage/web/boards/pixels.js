// For each pixel, the ink that it gets beside how far its weights have moved. A cross marks exactly nothing.
import { el, surface } from "../dom.js";
import { raceLayout } from "./race.js";

const ASPECT = 1.85;
const HEADING = 22;

function draw(canvas, side, panels, colours, repaint) {
  const { context, width, height } = surface(canvas, repaint);
  const size = Math.min(0.48 * width, height - HEADING);
  const cell = size / side;
  Object.assign(context, { textAlign: "center", textBaseline: "middle" });
  panels.forEach(({ title, shades, colour }, panel) => {
    const left = panel * (width - size);
    Object.assign(context, { fillStyle: colours.paper, font: `14px ${colours.font}` });
    context.fillRect(left, HEADING, size, size);
    context.fillStyle = colours.text;
    context.fillText(title, left + size / 2, HEADING / 2, size);
    context.font = `bold ${0.8 * cell}px ${colours.font}`;
    shades.forEach((shade, pixel) => {
      const [x, y] = [left + (pixel % side) * cell, HEADING + Math.floor(pixel / side) * cell];
      Object.assign(context, { fillStyle: shade ? colour : "#e8336d", globalAlpha: shade ? shade / 255 : 1 });
      if (shade) context.fillRect(x, y, cell - 1, cell - 1);
      else context.fillText("×", x + cell / 2, y + cell / 2);
    });
    context.globalAlpha = 1;
  });
}

export default function mount(root, stage) {
  const canvases = [];
  let scene;
  let moved;
  const layout = raceLayout(root, stage, {
    aspect: ASPECT,
    picture(lane) {
      const label = `Each pixel's mean ink, and how far its weights have moved in ${scene.lanes[lane].label}`;
      const style = `display: block; width: 100%; aspect-ratio: ${ASPECT}`;
      canvases.splice(lane, Infinity, el("canvas", { role: "img", "aria-label": label, style }));
      return canvases[lane];
    },
  });
  layout.tools.append(el("span", { class: "mv-help" }, "A stronger shade is more. × is exactly nothing."));

  function paint() {
    moved?.forEach((shades, lane) => {
      const panels = [
        { title: "Mean ink", shades: scene.ink, colour: stage.colours.text },
        { title: "How far its weights have moved", shades, colour: scene.lanes[lane].colour },
      ];
      draw(canvases[lane], scene.side, panels, stage.colours, paint);
    });
  }
  return {
    ...layout,
    setScene(next) {
      scene = next;
      if (layout.setScene(scene)) moved = undefined;
    },
    paint(frame) {
      ({ moved } = frame);
      paint();
      layout.paint(frame);
    },
  };
}
