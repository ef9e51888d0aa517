// Keeps an element's children in step with a list of controls, and touches only what has changed.

// Each kind makes {element, update?, close?}. One with `update` takes these in place; any other change builds it anew.
const IN_PLACE = ["value", "options", "children", "rows", "bounds", "disabled"];

const shapeOf = (control, view) =>
  JSON.stringify(Object.entries(control).filter(([name]) => !(view.update && IN_PLACE.includes(name))));

export class Children {
  constructor(element, context) {
    Object.assign(this, { element, context, views: new Map() });
  }

  update(controls = []) {
    const { element, context, views: before } = this;
    this.views = new Map();
    for (const control of controls) {
      const make = context.kinds[control.kind];
      let key = `${control.kind} ${control.name ?? ""} ${make.perPlace ? context.place : ""}`;
      while (this.views.has(key)) key += "+";
      let view = before.get(key);
      if (!view || view.shape !== shapeOf(control, view)) {
        view = make(control, context);
        view.shape = shapeOf(control, view);
        if (control.name) view.element.dataset.control = control.name;
      }
      this.views.set(key, view);
    }
    for (const [key, view] of before) {
      if (this.views.get(key) === view) continue;
      view.close?.();
      view.element.remove();
    }
    // Moving an element takes its focus away, so those that are in order stay where they are.
    [...this.views.values()].forEach((view, place) => {
      if (element.children[place] !== view.element) element.insertBefore(view.element, element.children[place] ?? null);
      view.update?.(controls[place]);
    });
  }
}
