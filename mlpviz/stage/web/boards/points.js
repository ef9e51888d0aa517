// Data points. A class has a shape as well as a colour; test points are hollow.

const SHAPES = ["●", "▲", "■", "◆", "▼"];
const CORNERS = [null, [3, -90, 1.35], [4, 45, 1.2], [4, 0, 1.3], [3, 90, 1.35]]; // count, first angle, radius

export const shapeOf = (label) => SHAPES[label % SHAPES.length];

function outline(context, x, y, radius, label) {
  context.beginPath();
  if (!CORNERS[label % CORNERS.length]) return context.arc(x, y, radius, 0, 2 * Math.PI);
  const [count, first, scale] = CORNERS[label % CORNERS.length];
  for (let corner = 0; corner < count; corner++) {
    const angle = (first / 180 + (2 * corner) / count) * Math.PI;
    context.lineTo(x + scale * radius * Math.cos(angle), y + scale * radius * Math.sin(angle));
  }
  return context.closePath();
}

/** In regression a point's colour and shape give the sign of its value, and its size the amount. */
export function drawPoints({ context, width, height }, { places, y }, scene, colours, { hollow, crowd }) {
  const usual = Math.max(1.3, Math.min(4.5, width / 85) * Math.min(1.3, (300 / Math.max(crowd, 1)) ** 0.25));
  const ground = colours.dark ? "#0e1117" : "#fff";
  y.forEach((answer, index) => {
    const label = scene.plain ? 0 : scene.regression ? Number(answer > 0) : answer;
    const radius = scene.regression ? usual * Math.min(1.5, 0.45 + 0.5 * Math.abs(answer)) : usual;
    outline(context, places[2 * index] * width, places[2 * index + 1] * height, hollow ? 0.9 * radius : radius, label);
    context.fillStyle = hollow ? ground : scene.colours[label];
    context.strokeStyle = hollow ? scene.colours[label] : ground;
    context.lineWidth = hollow ? usual / 2 : usual / 4.5;
    context.fill();
    context.stroke();
  });
}
