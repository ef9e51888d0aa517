// The board for pictures: each lane's answers on a sheet of test pictures, and a closer look at the selected lane.
import { el, percent, setText, surface } from "../dom.js";
import { confusionPanel } from "./confusion.js";
import { raceLayout } from "./race.js";

const NO_ANSWER = 255;

/** Pictures arrive stacked in one tall bitmap. This lays them out in rows. */
function tiled(canvas, column, across, { gap = 0, ink } = {}) {
  const side = column.width;
  const count = column.height / side;
  const step = side + gap;
  Object.assign(canvas, { width: across * step, height: Math.ceil(count / across) * step });
  const context = canvas.getContext("2d");
  for (let index = 0; index < count; index++) {
    const [x, y] = [index % across, Math.floor(index / across)].map((place) => place * step + gap / 2);
    context.drawImage(column, 0, index * side, side, side, x, y, side, side);
  }
  if (ink) {
    Object.assign(context, { globalCompositeOperation: "source-in", fillStyle: ink });
    context.fillRect(0, 0, canvas.width, canvas.height);
  }
  return canvas;
}

export default function mount(root, stage) {
  let scene;
  let frame;
  let inked;
  let answered; // it stays so, or the cards would change size with every drawing
  const lanes = [];
  const layout = raceLayout(root, stage, {
    aspect: 8 / 6,
    caption: () => (answered ? 24 : 0),
    picture(lane) {
      const [tiles, ink, own] = [el("canvas"), el("canvas"), el("p", { class: "mv-own", hidden: true })];
      const label = `Test pictures as read by ${scene.lanes[lane].label}; wrong answers are marked`;
      lanes.splice(lane, Infinity, { tiles, ink, own });
      const sheet = { class: "mv-map", style: `aspect-ratio: ${scene.sheet.join("/")}` };
      return el(
        "div",
        { class: "mv-captioned" },
        el("div", { ...sheet, role: "img", "aria-label": label }, tiles, ink),
        own,
      );
    },
  });
  const matrix = confusionPanel(stage);
  const units = el("canvas", { class: "mv-units", role: "img", "aria-label": "First-layer weights as pictures" });
  const learned = el("input", { type: "checkbox", onchange: () => stage.setOptions({ learned: learned.checked }) });
  const learnedSwitch = el("label", { class: "mv-help" }, learned, "Subtract the random start");
  const mistakes = el("div", { class: "mv-mistakes" });
  const ownPictures = el("canvas", { role: "img", "aria-label": "Your digits" });
  const [ownAnswer, ownLimit] = [el("b"), el("span", { class: "mv-help" })];
  const own = el(
    "span",
    { class: "mv-row mv-yours", hidden: true },
    "Your writing",
    ownPictures,
    "The shipped reader says",
    ownAnswer,
    ownLimit,
  );
  const panel = (title, help, content) =>
    el("section", {}, el("h3", {}, title), el("p", { class: "mv-help" }, help), content);
  layout.tools.append(
    own,
    el("span", { class: "mv-help" }, "Orange tiles are wrong, with the lane's answer in the corner."),
  );
  layout.extras.append(
    matrix.element,
    panel(
      "What the first layer looks for",
      "A unit's weights: ink on orange raises it, ink on blue lowers it.",
      el("div", {}, units, learnedSwitch),
    ),
    panel("Worst mistakes", "The pictures that this lane is scored on, and most surely wrong about.", mistakes),
  );

  function paintSheet(lane) {
    const count = scene.labels.length;
    const { context, width } = surface(lanes[lane].tiles, () => frame && paintSheet(lane));
    const cell = width / scene.sheet[0];
    const { dark, font } = stage.colours;
    Object.assign(context, {
      font: `700 ${Math.max(9, Math.min(0.36 * cell, 14))}px ${font}`,
      textAlign: "right",
      textBaseline: "top",
    });
    frame.answers.subarray(lane * count, (lane + 1) * count).forEach((answer, index) => {
      const [x, y] = [(index % scene.sheet[0]) * cell, Math.floor(index / scene.sheet[0]) * cell];
      const right = answer === scene.labels[index];
      context.fillStyle = right ? (dark ? "#12352d" : "#dcefe6") : dark ? "#7a3510" : "#f6bd9b";
      context.fillRect(x + 0.5, y + 0.5, cell - 1, cell - 1);
      context.fillStyle = dark ? "#ffd9c2" : "#8a2500";
      if (!right && answer !== NO_ANSWER) context.fillText(scene.classes[answer].slice(0, 3), x + cell - 2, y + 2);
    });
  }

  function ownAnswers(lane) {
    if (!frame.own) return { text: "", confidence: "" };
    const count = frame.own.answers.length / lanes.length;
    const answers = [...frame.own.answers.subarray(lane * count, (lane + 1) * count)];
    if (answers[0] === NO_ANSWER) return { text: "No answer", confidence: "" };
    const text = answers.map((answer) => scene.classes[answer] ?? "–").join(scene.classes[0].length > 1 ? ", " : "");
    return { text, confidence: percent(frame.own.confidence[lane]) };
  }

  return {
    setScene(next) {
      scene = next;
      if (!layout.setScene(scene)) return;
      matrix.setScene(scene);
      learned.checked = stage.view.options.learned ?? true;
      learnedSwitch.hidden = Boolean(scene.recorded);
      frame = inked = undefined;
    },
    setAhead: layout.setAhead,
    paint(next) {
      frame = next;
      answered ||= Boolean(frame.own);
      const ink = stage.colours.text;
      const said = scene.lanes.map((lane, number) => ({ ...lane, ...ownAnswers(number) }));
      lanes.forEach((parts, lane) => {
        if (inked !== ink)
          tiled(parts.ink, scene.pictures, scene.sheet[0], {
            ink,
            gap: scene.pictures.width < 10 ? 2 : 0,
          });
        paintSheet(lane);
        const { text, confidence } = said[lane];
        parts.own.hidden = !frame.own;
        setText(parts.own, confidence ? `Reads yours as ${text} (${confidence})` : text);
      });
      root.dispatchEvent(new CustomEvent("mlpviz:answers", { detail: said, bubbles: true, composed: true })); // for the pad
      inked = ink;
      layout.paint(frame);
    },
    setDetails(details) {
      const ink = stage.colours.text;
      layout.setDetails(details);
      matrix.show(details.confusion);
      tiled(units, details.units, 6, { gap: 2 });
      own.hidden = !details.own?.answer;
      if (details.own) {
        tiled(ownPictures, details.own.pictures, details.own.pictures.height / details.own.pictures.width, { ink });
        setText(ownAnswer, details.own.answer);
        setText(ownLimit, details.own.limit);
      }
      const column = details.mistakePictures && tiled(el("canvas"), details.mistakePictures, 1, { ink });
      const figures = details.mistakes.map(([truth, said], index) => {
        const side = column.width;
        const canvas = el("canvas", {
          width: side,
          height: side,
          role: "img",
          "aria-label": `A ${scene.classes[truth]}`,
        });
        canvas.getContext("2d").drawImage(column, 0, -index * side);
        return el("figure", {}, canvas, el("figcaption", {}, `${scene.classes[truth]} read as ${scene.classes[said]}`));
      });
      mistakes.replaceChildren(...(figures.length ? figures : ["None to show."]));
    },
    close: layout.close,
  };
}
