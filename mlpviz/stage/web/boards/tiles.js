// One unit's square in the Network section: a piece of the frame's atlas or, where there is one input, a curve.
import { lineOf, trace } from "./lines.js";

const MARGIN = 0.08; // of a square's height, over and under its curve

/** `inset` keeps the neighbouring tiles out of an enlarged one's edges. */
export function drawTile(context, box, frame, column, row, ink, inset = 0) {
  const { x, y, w, h } = box;
  if (!frame.traces) {
    const { atlas, tile } = frame;
    const side = tile - 2 * inset;
    context.drawImage(atlas, column * tile + inset, row * tile + inset, side, side, x, y, w, h);
    return;
  }
  const inner = { x, y: y + MARGIN * h, w, h: (1 - 2 * MARGIN) * h };
  context.fillStyle = ink.paper;
  context.fillRect(x, y, w, h);
  trace(context, inner, [0.5, 0.5], { strokeStyle: ink.grid, lineWidth: 1 });
  trace(context, inner, lineOf(frame.traces[column], frame.places, row), { strokeStyle: ink.text, lineWidth: 1.6 });
}
