/** Which of `count` layers to draw where there is room for `most`: evenly spaced ones, with the first and the last. */
export function someLayers(count, most) {
  const shown = Math.min(count, most);
  return Array.from({ length: shown }, (_, place) => Math.round((place * (count - 1)) / Math.max(shown - 1, 1)));
}
