// The controls that only say something.
import { el } from "../dom.js";
import { button, symbol, wording } from "./parts.js";

const saying = (tag, name) => (control) => ({ element: el(tag, { class: name }, ...wording(control)) });

function alert(control) {
  const { kind } = control;
  const attributes = { class: `mv-alert mv-${kind}`, role: kind === "error" ? "alert" : "status" };
  const mark = symbol(kind === "success" ? "check" : kind);
  return { element: el("div", attributes, mark, el("div", { class: "mv-text" }, ...wording(control))) };
}

function code({ value }) {
  const text = el("pre", { tabindex: 0 }, value);
  // The clipboard's newer interface is missing from pages on plain HTTP, as in many classrooms.
  const copy = button({ label: "Copy", icon: "copy", bare: true }, () => {
    getSelection().selectAllChildren(text);
    document.execCommand("copy");
  });
  return { element: el("div", { class: "mv-code" }, text, copy) };
}

export const WORDS = {
  text: saying("div", "mv-text"),
  caption: saying("div", "mv-text mv-caption"),
  heading: saying("h2", "mv-heading"),
  list: ({ value }) => ({ element: el("ul", { class: "mv-list" }, ...value.map((line) => el("li", {}, line))) }),
  code,
  error: alert,
  warning: alert,
  info: alert,
  success: alert,
};
