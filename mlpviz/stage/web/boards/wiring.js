// The controls that change a lane's shape from its diagram. They only report presses; Python decides what they do.
import { el, setOptions, setText } from "../dom.js";

export const WIRING_HEAD = 26; // the room that the buttons take over the units
const RESTARTS = "The race starts again.";

function stepPair(words, press) {
  const buttons = ["remove", "add"].map((verb) => {
    const label = `${verb === "add" ? "Add" : "Remove"} ${words[verb] ?? words.any}`;
    const onclick = ({ target }) => target.ariaDisabled !== "true" && press(verb);
    const attributes = { type: "button", "aria-label": label, title: `${label}. ${RESTARTS}`, onclick };
    return el("button", attributes, verb === "add" ? "+" : "−");
  });
  return {
    node: el("span", { class: "inside-steps" }, ...buttons),
    // Not `disabled`, which would drop the keyboard's focus at the limit.
    set: (count, least, most) =>
      [count <= least, count >= most].forEach((at, index) => (buttons[index].ariaDisabled = at)),
  };
}

function place(node, x, y) {
  const translate = `${Math.round(x)}px ${Math.round(y)}px`;
  if (node.style.translate !== translate) node.style.translate = translate;
}

export class Wiring {
  /** `track` is the element that the diagram scrolls with. */
  constructor(stage, track) {
    // A press that comes before the race has started again for the last one still counts.
    this.act = (action) => {
      this.settled = undefined; // a switch that is refused has to spring back
      stage.act({ ...action, lane: this.lane, lasting: true });
    };
    this.busy = () => stage.player.actions.length > 0;
    this.layers = stepPair({ add: "a hidden layer", remove: "the last hidden layer" }, (verb) =>
      this.act({ kind: `${verb}_layer` }),
    );
    const onchange = () => {
      this.act({ kind: "switch", source: Number(this.extra.value) });
      this.extra.value = "";
    };
    this.extra = el("select", { "aria-label": "Add an input", title: RESTARTS, onchange });
    this.undo = el("button", { type: "button", onclick: () => this.act({ kind: "untype" }) });
    const layers = el("span", { class: "mv-row" }, el("span", { class: "inside-label" }, "Layers"), this.layers.node);
    this.node = el("span", { class: "mv-row inside-wiring" }, layers, this.extra, this.undo);
    this.lists = { inputs: [], units: [] };
    this.holders = { inputs: el("div"), units: el("div") };
    this.overlay = el("div", { class: "inside-overlay" }, this.holders.inputs, this.holders.units);
    track.append(this.overlay);
  }

  /** The controls that are there stay, so that the one in use keeps the focus. */
  supply(name, count, make) {
    const list = this.lists[name];
    while (list.length > count) list.pop().node.remove();
    while (list.length < count) this.holders[name].append(list[list.push(make(list.length)) - 1].node);
    return list;
  }

  show(scene, lane, diagram) {
    this.node.hidden = this.overlay.hidden = !scene.editable;
    const { sizes, inputs } = scene.lanes[lane];
    const { numbers, off, absent, typed } = scene.wiring[lane];
    const { first, count } = diagram.columns[0];
    const switches = this.supply("inputs", count, () => {
      const node = el("input", { type: "checkbox", onchange: () => this.act({ kind: "switch", source: +node.value }) });
      return { node };
    });
    const pairs = this.supply("units", sizes.length - 2, (index) =>
      stepPair({ any: `a unit in hidden layer ${index + 1}` }, (verb) =>
        this.act({ kind: `${verb}_unit`, layer: index + 1 }),
      ),
    );
    diagram.boxes[0].forEach(({ x, y, h }, row) => place(switches[row].node, x - 20, y + h / 2 - 8));
    pairs.forEach(({ node }, index) => {
      if (node.hidden === diagram.inView(index + 1)) node.hidden = !node.hidden;
      if (!node.hidden) place(node, diagram.centres[index + 1] - 25, 37);
    });
    const settled = !this.busy();
    if (this.scene === scene && this.lane === lane && this.first === first && this.settled === settled) return;
    Object.assign(this, { scene, lane, first, settled });
    switches.forEach(({ node }, row) => {
      const name = inputs[first + row];
      Object.assign(node, { value: numbers[first + row], ariaLabel: `Use the input ${name}` });
      node.title = `Switch ${name} on or off. ${RESTARTS}`;
      if (settled) node.checked = !off[first + row];
    });
    pairs.forEach((pair, index) => pair.set(sizes[index + 1], 1, scene.most.units));
    this.layers.set(sizes.length - 2, 0, scene.most.layers);
    setOptions(this.extra, ["Add an input", ...absent.map(([, name]) => name)], ["", ...absent.map(([each]) => each)]);
    this.extra.hidden = !absent.length;
    this.undo.hidden = !typed.length;
    setText(this.undo, `Undo ${typed.length} typed ${typed.length === 1 ? "weight" : "weights"}`);
  }
}
