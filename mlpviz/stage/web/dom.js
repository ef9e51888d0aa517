// Small helpers shared by everything that paints.

/** An element. Children that are strings become text, never HTML. */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.filter((child) => child != null));
  return element;
}

/** Writing the same text again would still cost a layout. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setOptions(select, labels, values = labels) {
  select.replaceChildren(...labels.map((label, index) => el("option", { value: values[index] }, label)));
}

const sizes = new WeakMap();
const sizeWatcher = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    const size = sizes.get(target);
    Object.assign(size, { width: contentRect.width, height: contentRect.height });
    if (!target.isConnected) sizeWatcher.unobserve(target);
    else if (size.width) size.repaint?.();
  }
});

/** A cleared 2D context in CSS pixels, with the canvas's size. `repaint` is called when that size changes. */
export function surface(canvas, repaint) {
  if (!sizes.has(canvas)) {
    sizes.set(canvas, { width: canvas.clientWidth, height: canvas.clientHeight });
    sizeWatcher.observe(canvas);
  }
  const { width, height } = Object.assign(sizes.get(canvas), { repaint });
  const ratio = window.devicePixelRatio || 1;
  const [across, down] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const context = canvas.getContext("2d");
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  return { context, width, height };
}

/** The page's colours. Reading them costs a style pass, so keep the result between frames. */
export function theme(element) {
  const { color, fontFamily } = getComputedStyle(element);
  const dark = Number(color.match(/[\d.]+/)[0]) > 128;
  return {
    dark,
    text: color,
    font: fontFamily,
    muted: dark ? "#a3a9b8" : "#5d6475",
    grid: dark ? "#2a3040" : "#e4e6ec",
    paper: dark ? "#171b24" : "#f6f7f9",
  };
}

export const short = (value) => Number(value.toPrecision(2)).toString();
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

const sheets = new Map();

/** Resolves once a style sheet beside this module is in force. A replay and a notebook have theirs inline. */
export function useStyles(name) {
  if (!sheets.has(name) && !/^(data|blob):/.test(import.meta.url)) {
    const href = new URL(name, import.meta.url);
    const link = (done) => el("link", { rel: "stylesheet", href, onload: done, onerror: done });
    sheets.set(name, new Promise((done) => document.head.append(link(done))));
  }
  return sheets.get(name) ?? Promise.resolve();
}

export function icon(path) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", path);
  return svg;
}
