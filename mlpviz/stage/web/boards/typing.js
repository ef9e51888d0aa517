// The box on the diagram in which a weight or a bias is typed. The text goes to Python as it is.
import { el, setOptions } from "../dom.js";
import { entry, sourceName, unitName } from "./diagram.js";
import { button, figure } from "./widgets.js";

export const sameWeight = (a, b) => a.column === b.column && a.unit === b.unit && a.source === b.source;

export class Typing {
  /** `choose(weight)` is told of another source; `done()` that the box has closed by the viewer's wish. */
  constructor(stage, choose, done) {
    const finish = (kind) => {
      const { column, unit, source } = this.weight;
      const from = (source + 1) % (this.sizes[column - 1] + 1); // in a setting, all count from 1 and 0 is the bias
      if (kind)
        stage.act({ kind, lane: this.lane, layer: column, source: from, unit: unit + 1, text: this.field.value });
      this.close();
      done();
    };
    const onchange = () => {
      this.edited = false;
      choose({ ...this.weight, source: Number(this.source.value) });
    };
    this.source = el("select", { "aria-label": "Which weight", onchange });
    const typed = () => (this.edited = true);
    this.field = el("input", {
      type: "text",
      maxlength: 40,
      autocomplete: "off",
      "aria-label": "Value",
      oninput: typed,
    });
    this.back = button("Undo", () => finish("untype"));
    const onsubmit = (event) => {
      event.preventDefault();
      finish("type");
    };
    this.node = el(
      "form",
      { class: "inside-typing", hidden: true, onsubmit, onkeydown: ({ key }) => key === "Escape" && finish() },
      this.source,
      this.field,
      el("button", { type: "submit", class: "inside-main" }, "Set"),
      this.back,
    );
  }

  open(scene, frame, weight) {
    const lane = scene.lanes[frame.lane];
    const layer = weight.column - 1;
    const { first, count } = frame.columns[layer];
    const sources = [lane.sizes[layer], ...Array.from({ length: count }, (_, row) => first + row)];
    const names = sources.map(
      (source, index) => `${index ? "from " : ""}${sourceName(scene, lane, { layer, source })}`,
    );
    setOptions(this.source, names, sources);
    this.source.value = weight.source;
    Object.assign(this, { lane: frame.lane, sizes: lane.sizes, edited: false, opening: true });
    Object.assign(this.node, { hidden: false, ariaLabel: `Type a weight of ${unitName(scene, lane, weight)}` });
  }

  close() {
    this.node.hidden = true;
  }

  show(scene, frame, weight, diagram, { from, to }) {
    if (this.node.hidden) return;
    const layer = weight?.column - 1;
    const index = weight && frame.lane === this.lane ? entry(frame.columns, this.sizes, { ...weight, layer }) : -1;
    if (index < 0) return this.close();
    this.weight = weight;
    this.back.hidden = !scene.wiring[frame.lane].typed.some((each) => sameWeight(each, weight));
    const { x, y } = diagram.spot(weight);
    const width = this.node.offsetWidth;
    const left = Math.max(from, Math.min(x - width / 2, to - width));
    this.node.style.translate = `${left}px ${y + 66 > diagram.height ? y - 60 : y + 14}px`;
    // A playing race must not write over a number that the viewer has started on, or is about to edit.
    const untouched = !this.edited && this.field.selectionStart === 0;
    const text = figure(frame.weights[layer][index], 5);
    if (this.opening || (!this.edited && document.activeElement !== this.field) || untouched) {
      if (this.field.value !== text) this.field.value = text;
      if (this.opening) this.field.focus({ preventScroll: true });
      if (document.activeElement === this.field) this.field.select();
    }
    this.opening = false;
  }
}
