// The drawing pad, and the reader's answer for a drawing or a picture. It sends strokes; Python reads them.
import { el, percent, setText, surface, theme, useStyles } from "./dom.js";
import { Exchange, OFFLINE } from "./exchange.js";
import { inOrder } from "./wire.js";

await useStyles("pad.css");

const WIDTH = 640; // of the pad, in the units that strokes are sent in
const PEN = 12;
const MOST = { strokes: 100, points: 2000, length: 40000 };
const PAUSE_MS = 60; // between readings in the middle of a stroke

function canvasOf(picture, label) {
  const canvas = el("canvas", { width: picture.width, height: picture.height, role: "img", "aria-label": label });
  canvas.getContext("2d").drawImage(picture, 0, 0);
  return canvas;
}

export default function mount(root, host) {
  let strokes;
  let chosen = -1;
  let pointer;
  const exchange = new Exchange(host, {
    message: () => ({ strokes: pad.hidden ? null : structuredClone(strokes), chosen }),
    silent: () => setText(remark, OFFLINE),
  });

  const canvas = el("canvas", { role: "img", "aria-label": "Drawing pad. Without a pointer, use Upload or Examples." });
  const prompt = el("p", { class: "mv-prompt" }, "Write a digit, or several");
  const tool = (label, change) => el("button", { type: "button", onclick: () => edit(change) }, label);
  const tools = el(
    "span",
    { class: "mv-row" },
    tool("Undo", () => strokes.pop()),
    tool("Clear", () => strokes.splice(0)),
  );
  const pad = el("div", { class: "mv-pad", hidden: true }, canvas, prompt, tools);
  const shot = el("div", { class: "mv-shot", hidden: true });
  const answer = el("div", { class: "mv-answer" });
  const remark = el("p", { class: "mv-remark", "aria-live": "polite" });
  const bars = Array.from({ length: 10 }, () => ({ fill: el("i"), share: el("small") }));
  const columns = bars.map(({ fill, share }, digit) =>
    el("div", {}, el("span", {}, fill), el("b", {}, `${digit}`), share),
  );
  const chart = el(
    "div",
    { class: "mv-bars", role: "group", "aria-label": "The probability of each digit" },
    ...columns,
  );
  const steps = el("div");
  const stepsTitle = el("h3");
  const layout = el(
    "div",
    { class: "mv-reader" },
    pad,
    shot,
    el("div", {}, answer, remark, chart),
    el("section", { class: "mv-steps" }, stepsTitle, steps),
  );
  root.dataset.testid = "reader";
  root.append(layout);

  function paint() {
    const { context, width } = surface(canvas, paint);
    context.scale(width / WIDTH, width / WIDTH);
    Object.assign(context, { lineWidth: PEN, lineCap: "round", lineJoin: "round", strokeStyle: theme(root).text });
    context.beginPath();
    for (const stroke of strokes) {
      context.moveTo(stroke[0][0] - 0.01, stroke[0][1]);
      for (const [x, y] of stroke) context.lineTo(x, y);
    }
    context.stroke();
    prompt.hidden = strokes.length > 0;
  }

  function report() {
    exchange.ask();
    root.dataset.current = false;
  }

  function edit(change) {
    change();
    chosen = -1;
    paint();
    report();
  }

  const lengthOf = (stroke) =>
    stroke.slice(1).reduce((sum, [x, y], at) => sum + Math.hypot(x - stroke[at][0], y - stroke[at][1]), 0);
  const isFull = () => strokes.reduce((sum, stroke) => sum + lengthOf(stroke), 0) > MOST.length;
  const place = (event) => {
    const box = canvas.getBoundingClientRect();
    const within = (value) => Math.max(-50, Math.min(WIDTH + 50, Math.round((value * WIDTH) / box.width)));
    return [within(event.clientX - box.left), within(event.clientY - box.top)];
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button || pointer !== undefined) return; // a palm on the screen is not a second pen
    if (strokes.length >= MOST.strokes || isFull())
      return setText(remark, "The pad is full. Undo or clear to write more.");
    canvas.setPointerCapture((pointer = event.pointerId));
    strokes.push([place(event)]);
    return paint();
  });
  canvas.addEventListener("pointermove", (event) => {
    const stroke = strokes.at(-1);
    if (event.pointerId !== pointer || !stroke || isFull()) return;
    const events = event.getCoalescedEvents?.() ?? [];
    const extend = () => {
      for (const [x, y] of (events.length ? events : [event]).map(place)) {
        const [lastX, lastY] = stroke.at(-1);
        if (Math.hypot(x - lastX, y - lastY) >= 3 && stroke.length < MOST.points) stroke.push([x, y]);
      }
    };
    edit(extend);
  });
  canvas.addEventListener("lostpointercapture", () => {
    pointer = undefined;
    report();
  });

  function showDigits({ rows, chosen: shown, text, remark: words }) {
    let index = 0;
    const button = ({ digit, sure }) => {
      const own = index++;
      const onclick = () => {
        chosen = own;
        report();
      };
      const attributes = {
        type: "button",
        class: sure ? null : "mv-unsure",
        "aria-pressed": `${own === shown}`,
        onclick,
      };
      return el("button", attributes, sure ? `${digit}` : `${digit}?`);
    };
    const focused = answer.contains(document.activeElement);
    const lines = rows.flatMap((row, number) => [...(number ? [el("hr")] : []), ...row.map(button)]);
    answer.replaceChildren(...(lines.length ? lines : [el("span", {}, text)]));
    answer.classList.toggle("mv-many", index > 7 || rows.length > 1);
    if (focused) answer.querySelector('[aria-pressed="true"]')?.focus();
    setText(remark, words);
  }

  function show([reply]) {
    strokes ??= reply.strokes;
    layout.classList.toggle("mv-compact", reply.compact);
    [pad.hidden, shot.hidden] = [Boolean(reply.picture), !reply.picture];
    if (reply.picture) shot.replaceChildren(canvasOf(reply.picture, "The picture, with a box round each digit"));
    else paint();
    showDigits(reply);
    bars.forEach(({ fill, share }, digit) => {
      const probability = reply.probabilities?.[digit] ?? 0;
      fill.style.height = percent(probability, 1);
      setText(share, reply.probabilities ? percent(probability) : "\u00a0");
    });
    setText(stepsTitle, reply.steps.length ? "From the ink to the network's input" : "");
    steps.replaceChildren(
      ...reply.steps.map(([label, picture]) => el("figure", {}, canvasOf(picture, label), el("figcaption", {}, label))),
    );
    // A paused race has new writing to read.
    if (exchange.answered(reply.answers, pointer === undefined ? 0 : PAUSE_MS))
      root.dispatchEvent(new Event("mlpviz:refresh", { bubbles: true, composed: true }));
    Object.assign(root.dataset, { text: reply.reading, current: exchange.idle });
  }

  const receive = inOrder((parts) => root.isConnected && show(parts));
  return {
    update: (message) => (message ? receive(message) : strokes && !pad.hidden && paint()),
    unsent: () => exchange.unsent,
    close: () => exchange.close(),
  };
}
