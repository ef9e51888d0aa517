// What several kinds of control are made of.
import { el, icon } from "../dom.js";

const MATHML = "http://www.w3.org/1998/Math/MathML";
// Drawn for the names from Material Symbols that the pages use. A control with any other name has its label alone.
const SYMBOLS = {
  arrow_forward: "M4 12h16M13 5l7 7-7 7",
  brush: "M20 4l-9 9M9 14c-3 0-2 4-5 5 4 2 8 0 7-3z",
  check: "M4 13l5 5L20 7",
  close: "M6 6l12 12M18 6L6 18",
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5",
  copy: "M9 8h11v13H9zM5 16V4h10",
  download: "M12 4v11M7 10l5 5 5-5M5 20h14",
  error: "M12 3a9 9 0 100 18 9 9 0 000-18M12 7v6M12 16.500v.01",
  flag: "M6 21V4h12l-3 4.500L18 13H6",
  help: "M12 3a9 9 0 100 18 9 9 0 000-18M9.500 9.500c0-3 5-3 5 0 0 2-2.500 2-2.500 4M12 16.800v.01",
  info: "M9 17c0-3-3-4-3-8a6 6 0 0112 0c0 4-3 5-3 8zM10 21h4",
  movie: "M3 5h18v14H3zM3 10h18M8 5l2 5M14 5l2 5",
  photo_camera: "M3 7h4l2-2h6l2 2h4v12H3zM12 10a3 3 0 100 6 3 3 0 000-6",
  save: "M4 4h13l3 3v13H4zM8 4v5h7V4M8 20v-6h8v6",
  skip_next: "M6 6l9 6-9 6zM18 6v12",
  table: "M4 4h16v16H4zM4 10h16M4 15h16M12 10v10",
  tune: "M4 7h16M4 12h16M4 17h16M15 5v4M8 10v4M13 15v4",
  undo: "M8 4L4 8l4 4M4 8h10a5 5 0 010 10H8",
  upload: "M12 15V4M7 9l5-5 5 5M5 20h14",
  warning: "M12 4l9.500 16h-19zM12 10v4M12 17v.01",
};

export function symbol(name) {
  if (!SYMBOLS[name]) return null;
  const svg = icon(SYMBOLS[name]);
  svg.classList.add("mv-symbol");
  return svg;
}

export const newId = () => `mv-${Math.random().toString(36).slice(2)}`;

/** One node of the tree that hosts/channel/markdown.py makes. */
function node(tree, inFormula = false) {
  if (typeof tree === "string") return tree;
  const [tag, attributes, ...children] = tree;
  const math = inFormula || tag === "math";
  const element = math ? document.createElementNS(MATHML, tag) : el(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (tag === "a") Object.assign(element, { target: "_blank", rel: "noreferrer" });
  element.append(...children.map((child) => node(child, math)));
  return element;
}

/** A control's label as nodes. A single paragraph comes without its wrapping, to fit in a button or a line. */
export function wording({ label = "", markdown }) {
  if (!markdown) return [label];
  const single = markdown.length === 1 && markdown[0][0] === "p";
  return (single ? markdown[0].slice(2) : markdown).map((each) => node(each));
}

/** An input, or a group of them, under its label. The help opens in place, so that it works by touch and by key. */
export function labelled(control, input, ...others) {
  const id = newId();
  const grouped = input.hasAttribute("role");
  const label = el(grouped ? "span" : "label", grouped ? { id } : { for: id }, ...wording(control));
  input.setAttribute(grouped ? "aria-labelledby" : "id", id);
  const head = el("div", { class: control.bare ? "mv-unseen" : "mv-label" }, label);
  const element = el("div", { class: `mv-control mv-is-${control.kind}` }, head, input, ...others);
  if (control.help && !control.bare) {
    const help = el("p", { class: "mv-caption mv-explained", id: `${id}-help`, hidden: true }, control.help);
    const onclick = () => (button.ariaExpanded = !(help.hidden = !help.hidden));
    const about = { title: control.help, "aria-label": `About ${control.label}`, "aria-expanded": "false" };
    const button = el("button", { type: "button", class: "mv-about", onclick, ...about }, symbol("help"));
    input.setAttribute("aria-describedby", help.id);
    head.append(button);
    element.append(help);
  }
  return element;
}

export function button(control, onclick) {
  const { bare, primary, label, help, name } = control;
  const attributes = {
    type: "button",
    class: `mv-button${primary ? " mv-primary" : ""}${bare ? " mv-bare" : ""}`,
    title: bare ? label : help,
    "data-focus": name,
    onclick,
  };
  const words = el("span", { class: bare && "mv-unseen" }, ...wording(control));
  return el("button", attributes, symbol(control.icon), words);
}

/** A function that calls `build` only when what it is given has changed. */
export function whenChanged(build) {
  let last;
  return (value) => {
    const text = JSON.stringify(value);
    if (text !== last) build(value);
    last = text;
  };
}
