// The surface to write on. It has one shape on every screen, so that turning a phone cuts nothing off.
import { el, setText, surface } from "../dom.js";
import { colours } from "./pixels.js";

const [WIDTH, HEIGHT, PEN] = [640, 400, 12]; // in the units that strokes are sent in
const MOST = { strokes: 100, points: 2000, length: 40000 };
const EXAMPLE = { waitMs: 350, msAPoint: 22 };
export const STILL = matchMedia("(prefers-reduced-motion: reduce)");

const lengthOf = (stroke) =>
  stroke.slice(1).reduce((sum, [x, y], at) => sum + Math.hypot(x - stroke[at][0], y - stroke[at][1]), 0);

export class Pen {
  strokes = [];
  passing = false; // the strokes are only on show, and give way to the next touch
  prompt = "";

  constructor(say, changed) {
    Object.assign(this, { say, changed, hint: el("p", { class: "mv-prompt" }) });
    this.canvas = el("canvas", {
      role: "img",
      "aria-label": "Drawing pad. Without a pointer, use Upload or the examples.",
      onpointerdown: (event) => this.press(event),
      ontouchstart: (event) => event.preventDefault(), // else a quick stroke is a fling, which swallows the next tap
      onpointermove: (event) => this.move(event),
      onlostpointercapture: (event) => event.pointerId === this.pointer && this.edit(() => (this.pointer = undefined)),
    });
    const tool = (label, kept) =>
      el("button", { type: "button", onclick: () => this.edit(() => this.load(kept())) }, label);
    this.tools = el(
      "span",
      { class: "mv-row mv-pen-tools" },
      tool("Undo", () => this.strokes.slice(0, -1)),
      tool("Clear", () => []),
    );
    this.element = el("div", { class: "mv-pad" }, this.canvas, this.hint, this.tools);
  }

  get moving() {
    return this.pointer !== undefined || Boolean(this.writing);
  }

  get isFull() {
    return this.strokes.reduce((sum, stroke) => sum + lengthOf(stroke), 0) > MOST.length;
  }

  load(strokes, passing = false) {
    this.close();
    Object.assign(this, { strokes, passing });
  }

  /** Puts these strokes on show, `slowly` as a hand would. */
  write(strokes, slowly) {
    const total = strokes.flat().length;
    let began;
    const step = (now) => {
      began ??= now + EXAMPLE.waitMs;
      const count = STILL.matches || !slowly ? total : Math.floor((now - began) / EXAMPLE.msAPoint);
      this.writing = count < total ? requestAnimationFrame(step) : undefined;
      if (count <= this.strokes.flat().length) return;
      let left = count;
      const begun = strokes.map((stroke) => stroke.slice(0, Math.max(0, (left -= stroke.length) + stroke.length)));
      this.edit(() => (this.strokes = begun.filter((stroke) => stroke.length)));
    };
    this.load([], true);
    this.writing = requestAnimationFrame(step);
  }

  edit(change) {
    change();
    this.paint();
    this.changed();
  }

  place(event) {
    const box = this.canvas.getBoundingClientRect();
    const within = (value, end) => Math.max(-50, Math.min(end + 50, Math.round((value * WIDTH) / box.width)));
    return [within(event.clientX - box.left, WIDTH), within(event.clientY - box.top, HEIGHT)];
  }

  press(event) {
    if (event.button || this.pointer !== undefined) return; // a palm on the screen is not a second pen
    document.activeElement?.blur(); // a name that is being typed is finished
    if (this.passing) this.load([]);
    if (this.strokes.length >= MOST.strokes || this.isFull) {
      this.say("The pad is full. Undo or clear to write more.");
      return;
    }
    this.canvas.setPointerCapture((this.pointer = event.pointerId));
    this.strokes.push([this.place(event)]);
    this.paint();
  }

  move(event) {
    const stroke = this.strokes.at(-1);
    if (event.pointerId !== this.pointer || !stroke || this.isFull) return;
    const events = event.getCoalescedEvents?.() ?? [];
    this.edit(() => {
      for (const [x, y] of (events.length ? events : [event]).map((each) => this.place(each))) {
        const [lastX, lastY] = stroke.at(-1);
        if (Math.hypot(x - lastX, y - lastY) >= 3 && stroke.length < MOST.points) stroke.push([x, y]);
      }
    });
  }

  paint() {
    const { context, width } = surface(this.canvas, () => this.paint());
    const { text, muted, accent } = colours(this.element);
    context.scale(width / WIDTH, width / WIDTH);
    Object.assign(context, { lineWidth: PEN, lineCap: "round", lineJoin: "round" });
    context.strokeStyle = this.passing ? muted : text;
    context.beginPath();
    for (const stroke of this.strokes) {
      context.moveTo(stroke[0][0] - 0.01, stroke[0][1]);
      for (const [x, y] of stroke) context.lineTo(x, y);
    }
    context.stroke();
    const tip = this.writing && this.strokes.at(-1)?.at(-1);
    if (tip) {
      context.fillStyle = accent;
      context.beginPath();
      context.arc(...tip, PEN, 0, 2 * Math.PI);
      context.fill();
    }
    const own = this.strokes.length > 0 && !this.passing;
    [this.hint.hidden, this.tools.hidden] = [own, !own];
    this.hint.classList.toggle("mv-aside", this.passing);
    setText(this.hint, this.prompt[Number(this.passing)] ?? "");
  }

  close() {
    this.writing = cancelAnimationFrame(this.writing);
  }
}
