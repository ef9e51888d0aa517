// Fool it: a digit plus the smallest change that gives a wrong answer, over the same digit plus noise of that size.
import { el, percent, setText, surface } from "../dom.js";
import { answerPanel } from "./answer.js";
import { STILL } from "./pen.js";
import { colours, paintPixels, signed } from "./pixels.js";

const GROWING_MS = 2200;
const NAMES = ["The smallest change", "Random noise, as large"];

function sum(name) {
  const pictures = ["Your digit", name, "What it sees"].map((label) => {
    const canvas = el("canvas", { role: "img", "aria-label": label });
    return { canvas, element: el("figure", {}, canvas, el("figcaption", {}, label)) };
  });
  const [said, share] = [el("b"), el("small")];
  const verdict = el("div", { class: "mv-fooled" }, said, share);
  const sign = (text) => el("span", { "aria-hidden": "true" }, text);
  const [digit, change, result] = pictures.map((picture) => picture.element);
  const element = el("div", { class: "mv-sum" }, digit, sign("+"), change, sign("="), result, sign("→"), verdict);
  return { element, canvases: pictures.map((picture) => picture.canvas), said, share, verdict };
}

export function foolingPanel({ ask }) {
  let fooling;
  let growing;
  const answer = answerPanel(ask);
  const choices = Array.from({ length: 10 }, (_, wanted) =>
    el(
      "button",
      { type: "button", "aria-label": `Make it say ${wanted}`, onclick: () => ask({ wanted }) },
      `${wanted}`,
    ),
  );
  const sums = NAMES.map(sum);
  const stop = () => cancelAnimationFrame(growing);
  const size = el("input", { type: "range", min: 0, max: 1, step: 0.01, value: 0 });
  size.addEventListener("input", () => [stop(), paint()]);
  const words = el("p", { class: "mv-finding", "aria-live": "polite" });
  const element = el(
    "div",
    { class: "mv-fooling" },
    el("div", { class: "mv-wanted" }, el("b", {}, "Make it say"), el("span", {}, ...choices)),
    ...sums.map((each) => each.element),
    el("label", {}, "Size of the change", size),
    words,
    el("p", { class: "mv-help" }, "Blue adds ink and orange takes it away. The colours are magnified, both alike."),
  );

  function paint() {
    const [look, amount] = [colours(element), size.valueAsNumber];
    const largest = fooling && Math.max(...fooling.ways[0].change.map(Math.abs), 1e-6);
    sums.forEach(({ canvases, said, share, verdict }, row) => {
      const way = fooling?.ways[row];
      const change = (pixel) => amount * way.change[pixel];
      const coats = [
        [[look.text, (pixel) => fooling.pixels[pixel]]],
        signed((pixel) => (1.3 * change(pixel)) / largest),
        [[look.text, (pixel) => fooling.pixels[pixel] + change(pixel)]],
      ];
      canvases.forEach((canvas, place) => {
        const { context, width } = surface(canvas, paint);
        paintPixels(context, [0, 0, width], look.panel, way ? coats[place] : []);
      });
      const level = way && Math.round(amount * (way.answers.length - 1));
      const given = way?.answers[level];
      setText(said, way ? `${given < choices.length ? given : "?"}` : "");
      setText(share, way ? `${given < choices.length ? "" : "no digit, "}${percent(way.confidence[level])}` : "");
      verdict.dataset.wrong = given !== fooling?.digit;
    });
  }

  function grow(began, now) {
    size.value = STILL.matches ? 1 : (now - began) / GROWING_MS;
    paint();
    if (size.valueAsNumber < 1) growing = requestAnimationFrame((next) => grow(began, next));
  }

  const signature = (each) => `${each?.wanted} ${each?.pixels}`;
  return {
    elements: [...answer.elements, element],
    prompt: ["Write a digit to fool it with", "Your turn: write a digit here"],
    show(reply) {
      answer.show(reply);
      const same = signature(reply.fooling) === signature(fooling);
      fooling = reply.fooling;
      choices.forEach((button, digit) => {
        button.disabled = digit === fooling?.digit;
        button.setAttribute("aria-pressed", digit === fooling?.wanted);
      });
      size.disabled = !fooling;
      setText(words, fooling?.words ?? "Write a digit. When the pen lifts, the search for a change begins.");
      if (same) return paint();
      stop();
      return fooling ? grow(performance.now(), performance.now()) : paint();
    },
    repaint: paint,
    close: stop,
  };
}
