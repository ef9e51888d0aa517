// Painting and erasing points on the maps. It only reports places; Python decides what they do.
import { el } from "../dom.js";
import { shapeOf } from "./points.js";

const ERASE = -1;
const SPACING = 0.045; // of the map's width, between the points of a stroke
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** `extent()` is the map's [left, right, bottom, top]; `echo(label, x, y)` shows a point before the server has it. */
export function brush(stage, root, extent, echo) {
  const element = el("span", { class: "mv-row mv-brush", role: "group", "aria-label": "Classes and painting" });
  let label;
  let buttons = [];

  function choose(next) {
    label = next;
    root.classList.toggle("mv-painting", label !== undefined);
    for (const [each, button] of buttons) button.setAttribute("aria-pressed", each === label);
    for (const map of root.querySelectorAll(".mv-map")) map.tabIndex = label === undefined ? -1 : 0;
  }

  function dab(x, y) {
    const [left, right, bottom, top] = extent();
    if (x < 0 || x > 1 || y < 0 || y > 1) return;
    stage.act({ kind: "paint", label, x: left + x * (right - left), y: top + y * (bottom - top) });
    if (label !== ERASE) echo(label, x, y);
  }

  return {
    element,
    attach(map) {
      let last;
      const cursor = { x: 0.5, y: 0.5, mark: el("i", { class: "mv-cursor" }) };
      const stroke = (event) => {
        const box = map.getBoundingClientRect();
        const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
        if (last && Math.hypot(x - last[0], y - last[1]) < SPACING) return;
        last = [x, y];
        dab(x, y);
      };
      map.append(cursor.mark);
      map.addEventListener("pointerdown", (event) => {
        if (label === undefined || event.button) return;
        map.setPointerCapture(event.pointerId);
        last = undefined;
        stroke(event);
      });
      map.addEventListener("pointermove", (event) => map.hasPointerCapture(event.pointerId) && stroke(event));
      map.addEventListener("keydown", (event) => {
        if (label === undefined || !(event.key in NUDGES || event.key === "Enter")) return;
        event.preventDefault();
        if (event.key === "Enter") return dab(cursor.x, cursor.y);
        const [across, down] = NUDGES[event.key];
        cursor.x = Math.max(0, Math.min(1, cursor.x + across * SPACING));
        cursor.y = Math.max(0, Math.min(1, cursor.y + down * SPACING));
        Object.assign(cursor.mark.style, { left: `${100 * cursor.x}%`, top: `${100 * cursor.y}%` });
      });
    },
    setScene(scene, rebuilt) {
      if (!rebuilt) return;
      const paintable = scene.editable && scene.paintable;
      const names = scene.regression ? [`low ${scene.predicts}`, `high ${scene.predicts}`] : scene.classes;
      const tool = (each, title, ...content) => {
        if (!paintable) return el("span", { class: "mv-class" }, ...content);
        const button = el(
          "button",
          { type: "button", title, onclick: () => choose(label === each ? undefined : each) },
          ...content,
        );
        buttons.push([each, button]);
        return button;
      };
      buttons = [];
      const classes = names.map((name, each) => {
        const shape = el("span", { style: `color: ${scene.colours[each]}`, "aria-hidden": "true" }, shapeOf(each));
        return tool(
          each,
          "Paint this class on any map: drag, or use the arrow keys and Enter",
          shape,
          el("span", {}, name),
        );
      });
      element.replaceChildren(...classes);
      if (paintable) {
        const clear = el(
          "button",
          { type: "button", title: "Undo all painting and erasing", onclick: () => stage.act({ kind: "clear" }) },
          "Undo all",
        );
        element.replaceChildren("Paint", ...classes, tool(ERASE, "Rub points out", "Erase"), clear);
      }
      const kept = label < names.length ? label : undefined;
      choose(paintable ? (kept ?? (scene.blank ? 0 : undefined)) : undefined);
    },
  };
}
