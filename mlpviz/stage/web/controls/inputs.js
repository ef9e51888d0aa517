// The controls that hold a value. All are the browser's own inputs, which know the keyboard, touch and screen readers.
import { el, setOptions, setText } from "../dom.js";
import { button, labelled, newId, symbol, whenChanged } from "./parts.js";

const THUMBNAIL = 96; // as in stage/thumbnails.py
const SETTLE_MS = 120; // a held arrow key makes one change, and one step of the history

function select(control, { set }) {
  let offered;
  const onchange = () => set(control.name, offered[input.selectedIndex][0]);
  const input = el("select", { class: "mv-input", "data-focus": control.name, onchange });
  const offer = whenChanged((labels) => setOptions(input, labels));
  const update = ({ options = [], value, disabled }) => {
    offer((offered = options).map(([, label]) => label));
    const selectedIndex = options.findIndex(([each]) => each === value);
    if (input.selectedIndex !== selectedIndex) input.selectedIndex = selectedIndex;
    input.disabled = Boolean(disabled);
  };
  return { element: labelled(control, input), update };
}

/** Buttons of which one is pressed, or with `several`, any number. */
function choices(control, { set }, { several = false, face = (value, label) => [label] } = {}) {
  const group = el("div", { class: "mv-choices", role: "group" });
  let chosen;
  let offered;
  const show = () => offered.forEach(([value], place) => (group.children[place].ariaPressed = chosen.includes(value)));
  const press = (value) => {
    const others = chosen.filter((each) => each !== value);
    if (!several && !others.length && chosen.length) return;
    chosen = !several ? [value] : others.length < chosen.length ? others : [...chosen, value];
    show();
    set(control.name, several ? chosen : value);
  };
  const choice = ([value, label]) => {
    const attributes = { type: "button", "data-focus": `${control.name} ${value}`, onclick: () => press(value) };
    return el("button", attributes, ...face(value, label));
  };
  const offer = whenChanged((options) => group.replaceChildren(...options.map(choice)));
  const update = ({ options = [], value, disabled }) => {
    offer((offered = options));
    chosen = several ? value : [value];
    show();
    for (const each of group.children) each.disabled = Boolean(disabled);
  };
  return { element: labelled(control, group), update };
}

function thumbnails(control, context) {
  const { kept, line } = context;
  const key = `dots ${control.name}`;
  if (!kept.has(key)) kept.set(key, new Promise((done) => line.ask({ kind: "thumbnails", name: control.name }, done)));
  const face = (value, label) => {
    const canvas = el("canvas", { width: THUMBNAIL, height: THUMBNAIL, "aria-hidden": "true" });
    const pen = canvas.getContext("2d");
    kept.get(key).then(({ dots }) => {
      if (!dots[value]) return kept.delete(key); // asked for from a page that the viewer had left
      if (!dots[value].length) canvas.replaceWith(symbol("brush"));
      for (const [x, y, radius, colour] of dots[value]) {
        pen.fillStyle = colour;
        pen.beginPath();
        pen.arc(x, y, radius + 0.4, 0, 2 * Math.PI);
        pen.fill();
      }
    });
    return [el("span", { title: label }, canvas), el("span", { class: "mv-unseen" }, label)];
  };
  return choices({ ...control, bare: true }, context, { face });
}

function slider(control, { set }) {
  const input = el("input", { type: "range", min: 0, "data-focus": control.name });
  const shown = el("span", { class: "mv-value", "aria-hidden": "true" });
  let stops;
  let moving = false;
  let timer;
  const show = () => setText(shown, (input.ariaValueText = stops[input.value]?.[1] ?? ""));
  input.addEventListener("input", () => {
    moving = true;
    clearTimeout(timer);
    show();
  });
  const settle = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (moving) set(control.name, stops[input.value][0]);
      moving = false;
    }, SETTLE_MS);
  };
  // A drag that ends where it began fires no change.
  for (const name of ["change", "pointerup", "blur"]) input.addEventListener(name, settle);
  const element = labelled(control, input);
  element.firstChild.firstChild.after(shown);
  const update = ({ options, value, disabled }) => {
    input.disabled = Boolean(disabled);
    if (moving) return;
    input.max = (stops = options).length - 1;
    input.value = options.findIndex(([each]) => each === value);
    show();
  };
  return { element, update };
}

/** Text that counts once it is entered or left. Until then, no update overwrites it. */
function typed(control, { set }, attributes, read, tag = "input") {
  const input = el(tag, { class: "mv-input", autocomplete: "off", "data-focus": control.name });
  let typing = false;
  input.addEventListener("input", () => (typing = true));
  input.addEventListener("blur", () => (typing = false));
  input.addEventListener("change", () => {
    typing = false;
    set(control.name, read(input));
  });
  const update = ({ value, bounds = [0, 0], disabled }) => {
    Object.assign(input, attributes(bounds), { disabled: Boolean(disabled) });
    if (!typing && input.value !== `${value}`) input.value = value;
  };
  return { element: labelled(control, input), update };
}

function number(control, context) {
  const attributes = ([min, max]) => ({ type: "number", min, max, step: control.whole ? 1 : "any" });
  return typed(control, context, attributes, (input) => (input.value ? input.valueAsNumber : ""));
}

function field(control, context) {
  const attributes = ([, maxLength]) => ({ type: "text", maxLength, spellcheck: false });
  return typed(control, context, attributes, (input) => input.value);
}

function paragraph(control, context) {
  const attributes = ([, maxLength]) => ({ maxLength, rows: 4 });
  return typed(control, context, attributes, (input) => input.value, "textarea");
}

function toggle(control, { set }) {
  const onchange = () => set(control.name, input.checked);
  const input = el("input", { type: "checkbox", "data-focus": control.name, onchange });
  const element = labelled(control, input);
  input.role = "switch";
  element.firstChild.prepend(input);
  return {
    element,
    update: ({ value, disabled }) => Object.assign(input, { checked: Boolean(value), disabled: Boolean(disabled) }),
  };
}

function multiselect(control, { set }) {
  const { name, open_ended: open } = control;
  const tags = el("span", { class: "mv-tags" });
  const list = el("datalist", { id: newId() });
  const adder = open
    ? el("input", { type: "text", list: list.id, placeholder: "Add a value", autocomplete: "off", maxlength: 200 })
    : el("select");
  Object.assign(adder, { className: "mv-input", ariaLabel: `Add to ${control.label}` }).dataset.focus = name;
  let chosen;
  let left;
  const add = (value) => {
    if (!chosen.includes(value)) set(name, (chosen = [...chosen, value]));
    adder.value = "";
  };
  adder.addEventListener("change", () => {
    if (open && adder.value.trim()) add(adder.value.trim());
    else if (adder.selectedIndex > 0) add(left[adder.selectedIndex - 1][0]);
  });
  const tag = ([value, label]) => {
    const onclick = () => set(name, (chosen = chosen.filter((each) => each !== value)));
    const attributes = { type: "button", "aria-label": `Remove ${label}`, "data-focus": name, onclick };
    return el("button", attributes, el("span", {}, label), symbol("close"));
  };
  const show = whenChanged(([held, others]) => {
    tags.replaceChildren(...held.map(tag));
    const labels = others.map(([, label]) => label);
    if (open) setOptions(list, labels);
    else setOptions(adder, ["Add", ...labels], ["", ...labels]);
  });
  const update = ({ options = [], value, disabled }) => {
    const labels = new Map(options);
    [chosen, left] = [value, options.filter(([each]) => !value.includes(each))];
    show([value.map((each) => [each, labels.get(each) ?? each]), left]);
    for (const each of [adder, ...tags.children]) each.disabled = Boolean(disabled);
  };
  return { element: labelled(control, el("div", { role: "group", class: "mv-several" }, tags, adder, list)), update };
}

function cellText(value, format) {
  if (typeof value !== "number") return `${value ?? ""}`;
  return format === "percent"
    ? `${(100 * value).toFixed(1)}%`
    : `${Number(value.toPrecision(Number.isInteger(value) ? 16 : 6))}`;
}

function table(control, { set }) {
  const element = el("div", { class: "mv-table", tabindex: 0, role: "group", "aria-label": control.label });
  const group = newId();
  const show = whenChanged(([rows, options]) => {
    const formats = new Map(options);
    const columns = [...new Set(rows.flatMap((row) => row.map(([name]) => name)))];
    const line = (row, place) => {
      const cells = new Map(row);
      const texts = columns.map((name) => cellText(cells.get(name), formats.get(name)));
      const radio = control.act && el("input", { type: "radio", name: group, "aria-label": texts[0] });
      const onclick = () => radio && set(control.name, place);
      return el("tr", { onclick }, radio && el("td", {}, radio), ...texts.map((text) => el("td", {}, text)));
    };
    const head = el("tr", {}, control.act && el("td"), ...columns.map((name) => el("th", { scope: "col" }, `${name}`)));
    element.replaceChildren(el("table", {}, el("thead", {}, head), el("tbody", {}, ...rows.map(line))));
  });
  const update = ({ rows = [], options, value }) => {
    show([rows, options]);
    element.querySelectorAll("input").forEach((radio, place) => (radio.checked = place === value));
  };
  return { element, update };
}

export const INPUTS = {
  select,
  pills: choices,
  segments: choices,
  chips: (control, context) => choices(control, context, { several: true }),
  thumbnails,
  slider,
  multiselect,
  number,
  field,
  paragraph,
  toggle,
  table,
  button(control, { set }) {
    const element = button(control, () => set(control.name));
    return { element, update: ({ disabled }) => (element.disabled = Boolean(disabled)) };
  },
};
