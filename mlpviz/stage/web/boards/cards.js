// The cards of One step by hand. Their formulas come as the trees that inside/typeset.py describes.
import { el } from "../dom.js";
import { button } from "./widgets.js";

const TAGS = ["i", "b", "sup", "sub"];

function typeset(node) {
  if (typeof node === "string") return node;
  const [kind, ...children] = node;
  const [tag, attributes] = TAGS.includes(kind) ? [kind, {}] : ["span", { class: `inside-${kind}` }];
  return el(tag, attributes, ...children.map(typeset));
}

const holding = (tag, attributes, nodes) => el(tag, attributes, ...nodes.map(typeset));

const equation = ([name, ...sides]) => [
  holding("div", {}, name),
  el("div", {}, ...sides.map((side) => holding("span", { class: "inside-part" }, ["=\u00a0", ...side]))),
];

function termTable({ headings, rows }) {
  const head = el("tr", {}, ...headings.map((name) => el("th", { scope: "col" }, name)));
  const body = rows.map((cells) => el("tr", {}, ...cells.map((cell) => holding("td", {}, cell))));
  const table = el("table", {}, el("thead", {}, head), el("tbody", {}, ...body));
  return el("div", { class: "inside-scroll", tabindex: 0, role: "group", "aria-label": "All the terms" }, table);
}

export function cardPanel(stage) {
  const node = el("div", { class: "inside-cards" });
  let shown;

  function card({ title, lines, note, terms }, index) {
    const toggle = terms && button("All the terms", () => stage.setOptions({ terms: !terms.rows }));
    toggle?.setAttribute("aria-expanded", Boolean(terms.rows));
    toggle?.setAttribute("name", `terms-${index}`);
    return el(
      "section",
      { class: "inside-formula" },
      el("header", {}, el("h3", {}, title), toggle),
      el("div", { class: "inside-lines" }, ...lines.flatMap(equation)),
      holding("p", { class: "inside-note" }, note),
      terms?.rows && termTable(terms),
    );
  }

  function footer({ cards, doneAt, remark }) {
    const make = doneAt && button("Make this update", () => stage.seek(doneAt));
    make?.setAttribute("name", "update");
    const words = cards.length ? remark : "Pause to see the formulas.";
    return el("div", { class: "inside-pair" }, make, words ? el("p", { class: "inside-note" }, words) : null);
  }

  return {
    node,
    show(details) {
      const wanted = JSON.stringify(details);
      if (wanted === shown) return;
      shown = wanted;
      const focused = node.querySelector("button:focus")?.name;
      node.replaceChildren(...details.cards.map(card), footer(details));
      if (focused) node.querySelector(`[name="${focused}"]`)?.focus({ preventScroll: true });
    },
  };
}
