// The controls that hold others.
import { el } from "../dom.js";
import { Children } from "./children.js";
import { newId, whenChanged, wording } from "./parts.js";

function holding(name, context) {
  const children = new Children(el("div", { class: name }), context);
  return {
    element: children.element,
    update: (control) => children.update(control.children),
    close: () => children.update(),
  };
}

function section(control, context) {
  const inner = holding("mv-stack", context);
  const key = `open ${control.name}`;
  const ontoggle = () => context.kept.set(key, element.open);
  const attributes = { class: "mv-section", open: context.kept.get(key), ontoggle };
  const element = el("details", attributes, el("summary", {}, ...wording(control)), inner.element);
  return { ...inner, element };
}

function columns(control, context) {
  const inner = holding("mv-columns", context);
  const update = (next) => {
    inner.element.style.setProperty("--columns", next.value.map((share) => `minmax(0, ${share}fr)`).join(" "));
    inner.update(next);
  };
  return { ...inner, update };
}

function tabs(control, context) {
  const panels = holding("mv-panels", context);
  const list = el("div", { role: "tablist" });
  const id = newId();
  let chosen = 0;
  const show = (place) => {
    chosen = (place + list.children.length) % list.children.length;
    [...list.children].forEach((tab, at) => {
      Object.assign(tab, { ariaSelected: at === chosen, tabIndex: at === chosen ? 0 : -1 });
      const panel = Object.assign(panels.element.children[at], { role: "tabpanel", hidden: at !== chosen });
      panel.setAttribute("aria-labelledby", tab.id);
    });
  };
  list.addEventListener("keydown", ({ key }) => {
    const place = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: -1 }[key];
    if (place === undefined) return;
    show(place);
    list.children[chosen].focus();
  });
  const tab = (label, at) =>
    el("button", { type: "button", role: "tab", id: `${id}-${at}`, onclick: () => show(at) }, label);
  const offer = whenChanged((labels) => list.replaceChildren(...labels.map(tab)));
  const update = (next) => {
    offer(next.children.map(({ label }) => label));
    panels.update(next);
    show(chosen);
  };
  return { ...panels, element: el("div", { class: "mv-tabs" }, list, panels.element), update };
}

export const HOLDERS = {
  group: (control, context) => holding("mv-stack", context),
  box: (control, context) => holding("mv-stack mv-box", context),
  row: (control, context) => holding("mv-line", context),
  section,
  columns,
  tabs,
};
