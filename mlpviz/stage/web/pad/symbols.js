// Teach it: a row of drawings for each symbol, and the buttons that give the pad's drawing to one of them.
import { el, icon, setText } from "../dom.js";
import { lanesPanel } from "./lanes.js";

const WORDS = {
  draft: {
    title: "Teach it your own symbols",
    help: "Draw one, then add it to its row. Five of each is plenty, and any name can be changed.",
    add: "Add",
    prompt: ["Draw a symbol"],
  },
  racing: {
    title: "Did a lane get it wrong?",
    help: "Say which symbol it is, and the race starts again with that drawing.",
    add: "It is",
    prompt: ["Draw one that they have not seen", "Added. Draw another"],
  },
};

function thumbnail(form) {
  const picture = icon(
    `M${form
      .split("|")
      .map((stroke) => `${stroke}h.1`)
      .join("M")}`,
  );
  picture.setAttribute("viewBox", "-14 -14 128 128");
  const [across, down] = [/\d+(?=,)/g, /(?<=,)\d+/g].map((part) => (99 - Math.max(...form.match(part))) / 2);
  picture.firstChild.setAttribute("transform", `translate(${across} ${down})`);
  return picture;
}

export function symbolsPanel({ pen, change, say, scope }) {
  let state;
  const lanes = lanesPanel({ scope });
  const button = (label, kind, attributes) =>
    el("button", { type: "button", onclick: () => change({ kind }), ...attributes }, label);
  const [title, help, list] = [el("h3"), el("p", { class: "mv-help" }), el("div", { class: "mv-symbol-list" })];
  const start = button("Race networks on them", "race", { class: "mv-go" });
  const more = button("Another symbol", "new");
  const examples = button("Try it with ready-made drawings", "examples", { class: "mv-quiet" });
  const leave = button("", "leave", { class: "mv-quiet" });
  const note = el("p", { class: "mv-help" });
  const tools = el("div", { class: "mv-row" }, start, more, examples, leave);
  const element = el("div", { class: "mv-symbols" }, el("div", {}, title, help), list, tools, note);
  const rows = [];

  function give(symbol) {
    const { strokes } = pen;
    // In a race the drawing stays, to show whether the lanes have learned it.
    pen.edit(() => (state.racing ? pen.load(strokes, true) : pen.load([])));
    change({ kind: "add", symbol, strokes });
  }

  function makeRow(symbol) {
    const add = el("button", { type: "button", class: "mv-go", onclick: () => give(symbol) });
    const name = el("input", {
      maxlength: state.limits.name,
      "aria-label": `Name of symbol ${symbol + 1}`,
      onchange: () => change({ kind: "rename", symbol, text: name.value.toWellFormed() }),
      onkeydown: (event) => event.key === "Enter" && name.blur(),
    });
    const drawings = el("span");
    const drop = el("button", { type: "button", class: "mv-quiet", onclick: () => change({ kind: "drop", symbol }) });
    drop.append("Remove");
    return { element: el("div", {}, add, name, drawings, drop), add, name, drawings, drop };
  }

  function showRow(row, { name, train, test }, symbol, answered) {
    const drawing = (form) => {
      const label = `Remove this ${test.includes(form) ? "test " : ""}drawing of ${name}`;
      const onclick = () => change({ kind: "remove", symbol, text: form });
      const look = { class: test.includes(form) ? "mv-tested" : null, title: label, "aria-label": label };
      return el("button", { type: "button", ...look, onclick }, thumbnail(form));
    };
    const now = JSON.stringify([name, train, test]);
    if (now !== row.shown) row.drawings.replaceChildren(...[...train, ...test].map(drawing));
    if ((now !== row.shown || answered) && document.activeElement !== row.name) row.name.value = name;
    row.shown = now;
    row.add.setAttribute("aria-label", `${row.add.textContent} ${state.racing ? "" : "to "}${name}`);
    row.drop.setAttribute("aria-label", `Remove ${name}`);
    row.drop.hidden = train.length + test.length > 0 || state.symbols.length <= state.limits.fewest;
  }

  const penMoved = () => rows.forEach(({ add }) => (add.disabled = pen.passing || !pen.strokes.length));
  return {
    elements: [...lanes.elements, element],
    prompt: [],
    show(reply, done) {
      state = reply;
      const { symbols, racing, ready, drafted, limits } = state;
      const words = WORDS[racing ? "racing" : "draft"];
      pen.prompt = words.prompt;
      if (pen.passing && !racing) pen.edit(() => pen.load([]));
      setText(title, words.title);
      setText(help, words.help);
      rows.splice(symbols.length).forEach((row) => row.element.remove());
      symbols.forEach((symbol, place) => {
        if (!rows[place]) list.append((rows[place] = makeRow(place)).element);
        setText(rows[place].add, words.add);
        showRow(rows[place], symbol, place, done.length);
      });
      Object.assign(start, { hidden: racing, disabled: !ready });
      [more.hidden, examples.hidden, leave.hidden] = [symbols.length >= limits.most, racing || drafted, !racing];
      setText(leave, drafted ? "Back to your other drawings" : "Start with new symbols");
      const kept = "Dashed drawings are never trained on: they are the test.";
      setText(note, ready ? kept : drafted ? "Two drawings each of two symbols are enough to start." : "");
      say(reply.problem);
      const refused = reply.problem && done.findLast(({ kind }) => kind === "add");
      if (refused && (pen.passing || !pen.strokes.length)) pen.edit(() => pen.load(refused.strokes));
      penMoved();
    },
    penMoved,
    close: lanes.close,
  };
}
