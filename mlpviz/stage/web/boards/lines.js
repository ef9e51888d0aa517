// A fitted curve, and the parts that it is the sum of. Each line is `places` depths, from 0 at the top to 1.

export function trace(context, { x, y, w, h }, depths, style) {
  context.beginPath();
  depths.forEach((depth, place) => context.lineTo(x + (w * place) / (depths.length - 1), y + h * depth));
  Object.assign(context, { lineJoin: "round", ...style });
  context.stroke();
}

export const lineOf = (all, places, index) => all.subarray(index * places, (index + 1) * places);

/** The part numbered `chosen` stands out. */
export function drawFit({ context, width, height }, { curves, parts }, places, scene, ink, own, chosen) {
  const box = { x: 0, y: 0, w: width, h: height };
  const each = (all, draw) => {
    for (let index = 0; index < all.length / places; index++) draw(lineOf(all, places, index), index);
  };
  each(parts, (depths, index) => {
    context.globalAlpha = index === chosen ? 1 : chosen === undefined ? 0.7 : 0.3;
    trace(context, box, depths, { strokeStyle: own, lineWidth: index === chosen ? 3 : 1 });
  });
  context.globalAlpha = 1;
  each(curves, (depths, index) => {
    const strokeStyle = curves.length > places ? scene.colours[index] : ink.text;
    trace(context, box, depths, { strokeStyle, lineWidth: 2 });
  });
}

/** A value is told by a point's height, so its colour and size say nothing. */
export const plainPoints = (scene) => (scene.regression ? { colours: ["#9aa0b0"], plain: true } : scene);
