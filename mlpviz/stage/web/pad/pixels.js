// A network's 28x28 input, and signed values over it.
import { el, theme } from "../dom.js";

export const SIDE = 28;
export const [BLUE, ORANGE] = ["#1a82c8", "#e69f00"];
const sheet = el("canvas", { width: SIDE, height: SIDE }).getContext("2d");

/** Each of `coats` is a colour, and a function that gives its opacity at a pixel. */
export function paintPixels(context, [x, y, size], paper, coats) {
  context.save();
  context.beginPath();
  context.roundRect(x, y, size, size, Math.min(10, size / 12));
  context.clip();
  Object.assign(context, { fillStyle: paper, imageSmoothingEnabled: false });
  context.fillRect(x, y, size, size);
  for (const [colour, opacity] of coats) {
    const mask = new ImageData(SIDE, SIDE);
    for (let pixel = 0; pixel < SIDE * SIDE; pixel++) mask.data[4 * pixel + 3] = 255 * opacity(pixel);
    sheet.putImageData(mask, 0, 0);
    Object.assign(sheet, { globalCompositeOperation: "source-in", fillStyle: colour }).fillRect(0, 0, SIDE, SIDE);
    context.drawImage(sheet.canvas, x, y, size, size);
  }
  context.restore();
}

export const signed = (value) => [
  [BLUE, value],
  [ORANGE, (pixel) => -value(pixel)],
];

let known = new WeakMap();

/** Those of `theme`, and the two that the host sets. Reading them costs a layout, so they are kept. */
export function colours(element) {
  if (known.has(element)) return known.get(element);
  const probe = element.appendChild(el("i", { style: "color: var(--accent); background: var(--panel)" }));
  const { color: accent, backgroundColor: panel } = getComputedStyle(probe);
  probe.remove();
  const found = element.isConnected ? { ...theme(element), accent, panel } : {};
  if (element.isConnected) known.set(element, found);
  return found;
}

export const forgetColours = () => (known = new WeakMap());
