// The maps, under the first layer's units: each one's weights as an arrow, the line where its sum is 0, and its next step.
import { el, surface } from "../dom.js";
import maps from "./maps.js";

const STEP = "#e8336d";
const amount = (value) => Number(value.toPrecision(2)).toString().replace("-", "−");

function draw(canvas, arrows, [left, right, bottom, top], colours, repaint) {
  const { context, width, height } = surface(canvas, repaint);
  if (!arrows) return;
  const { now, after, goals, samples, scale } = arrows;
  const place = ([x, y], times = 1) => [
    ((times * x - left) / (right - left)) * width,
    ((top - times * y) / (top - bottom)) * height,
  ];
  const far = 4 * Math.max(right - left, top - bottom);

  function stroke(points, colour, lineWidth, dash = []) {
    Object.assign(context, { strokeStyle: colour, lineWidth, lineCap: "round", lineJoin: "round" });
    context.setLineDash(dash);
    context.beginPath();
    for (const point of points) context.lineTo(...point);
    context.stroke();
  }
  function arrow(from, to, colour) {
    const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    const [angle, size] = [Math.atan2(dy, dx), Math.min(11, Math.hypot(dx, dy) / 2)];
    if (size < 0.5) return;
    const barb = (turn) => [to[0] - size * Math.cos(angle + turn), to[1] - size * Math.sin(angle + turn)];
    const points = [from, to, barb(0.45), to, barb(-0.45)];
    stroke(points, colours.paper, 5.5);
    stroke(points, colour, 3);
  }

  for (const sample of samples) {
    stroke([place(sample, -far), place(sample, far)], STEP, 1, [2, 4]);
    context.setLineDash([]);
    context.lineWidth = 2.5;
    context.beginPath();
    context.arc(...place(sample), 10, 0, 2 * Math.PI);
    context.stroke();
  }
  for (const [x, y, bias] of now) {
    const length = Math.hypot(x, y);
    const end = (way) => place([-bias * (x / length) + way * y, -bias * (y / length) - way * x], 1 / length);
    stroke([end(-far), end(far)], colours.muted, 1.5);
  }
  now.forEach((unit) => arrow(place([0, 0]), place(unit, scale), colours.text));
  now.forEach((unit, index) => arrow(place(unit, scale), place(after[index], scale), STEP));
  Object.assign(context, { fillStyle: colours.text, font: `22px ${colours.font}`, textBaseline: "middle" });
  context.textAlign = "center";
  for (const goal of goals) context.fillText("☆", ...place(goal, scale));
  Object.assign(context, { font: `14px ${colours.font}`, textAlign: "left" });
  if (now.length === 1) context.fillText(`w = (${amount(now[0][0])}, ${amount(now[0][1])})`, 8, height - 13);
}

export default function mount(root, stage) {
  const under = maps(root, stage);
  const key = el("span", { class: "mv-help" });
  root.querySelector(".mv-tools").append(key);
  let canvases = [];
  let extent;
  let arrows;

  function paint() {
    if (!extent || !arrows) return;
    canvases.forEach((canvas, lane) => draw(canvas, arrows[lane], extent, stage.colours, paint));
  }
  return {
    ...under,
    setScene(scene) {
      under.setScene(scene);
      canvases = [...root.querySelectorAll(".mv-map")].map(
        (map) => map.querySelector(".mv-arrows") ?? map.appendChild(el("canvas", { class: "mv-arrows" })),
      );
      const star = scene.regression ? " ☆ least squares." : "";
      key.textContent = `Arrow: a unit's weights, scaled to fit. Line: where its sum is 0. Pink: the next sample, and the step that it causes.${star}`;
    },
    setAhead(ahead) {
      under.setAhead(ahead);
      ({ extent } = ahead);
      paint();
    },
    paint(frame) {
      under.paint(frame);
      ({ arrows } = frame);
      paint();
    },
  };
}
