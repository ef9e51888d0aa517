// Weight histograms, a layer each, with the starting distribution behind.
import { short, surface } from "../dom.js";
import { someLayers } from "./layers.js";

export const MOST_LAYERS = 12;

function bars(context, heights, { x, y, width, height }, gap) {
  const step = width / heights.length;
  context.beginPath();
  heights.forEach((value, bin) => {
    const tall = (height * value) / 255;
    if (value) context.rect(x + bin * step, y + height - tall, Math.max(step - gap, 0.1), tall);
  });
  context.fill();
}

/** `labelled` adds names and axes, and wraps after three layers. */
export function drawHistograms(canvas, scene, now, lane, colours, repaint, labelled = false) {
  const { context, width, height } = surface(canvas, repaint);
  const { bins, start } = scene;
  const sizes = scene.sizes[lane];
  const shown = someLayers(sizes.length - 1, MOST_LAYERS);
  const layers = shown.length;
  const columns = labelled ? Math.min(layers, 3) : layers;
  const gap = labelled ? 16 : 5;
  const cell = { width: (width + gap) / columns, height: height / Math.ceil(layers / columns) };
  const [above, below] = labelled ? [20, 22] : [1, 1];
  for (const [place, layer] of shown.entries()) {
    const index = (lane * start.reach.length) / scene.lanes.length + layer;
    const reach = Math.max(now.reach[index] || 0, start.reach[index]);
    const x = (place % columns) * cell.width;
    const y = Math.floor(place / columns) * cell.height + above;
    const box = { x, y, width: cell.width - gap, height: cell.height - above - below };
    const draw = (source, colour, spacing) => {
      const wide = Math.max(2, box.width * (reach && source.reach[index] ? source.reach[index] / reach : 1));
      const heights = source.heights.subarray(index * bins, (index + 1) * bins);
      context.fillStyle = colour;
      bars(context, heights, { ...box, x: x + (box.width - wide) / 2, width: wide }, spacing);
    };
    draw(start, colours.dark ? "#454c5e" : "#cdd1da", 0);
    if (!Number.isNaN(now.reach[index])) draw(now, `${scene.lanes[lane].colour}b8`, labelled ? 0.8 : 0);
    context.fillStyle = colours.muted;
    context.fillRect(x, y + box.height, box.width, labelled ? 1 : 0.5);
    if (!labelled) continue;
    context.font = `12.5px ${colours.font}`;
    const labels = [
      [`W${layer + 1}  ${sizes[layer]}×${sizes[layer + 1]}`, "left", x, y - 6],
      [`−${short(reach)}`, "left", x, y + box.height + 15],
      [short(reach), "right", x + box.width, y + box.height + 15],
    ];
    for (const [text, align, across, down] of labels) {
      context.textAlign = align;
      context.fillText(text, across, down);
    }
  }
}
