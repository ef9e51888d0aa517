// What each lane of the race on this page says of the drawing. boards/digits.js announces it with every frame.
import { el, setText } from "../dom.js";

export function lanesPanel({ scope }) {
  const element = el("div", { class: "mv-votes", role: "group", "aria-label": "Each lane's answer" });
  const row = () => el("p", {}, el("i"), el("span"), el("b"), el("small"));

  function hear({ detail: lanes }) {
    if (element.children.length !== lanes.length) element.replaceChildren(...lanes.map(row));
    lanes.forEach(({ label, colour, text, confidence }, lane) => {
      const line = element.children[lane];
      line.style.setProperty("--lane", colour);
      [`${lane + 1}`, label, text, confidence].forEach((words, place) => setText(line.children[place], words));
    });
  }

  scope.addEventListener("mlpviz:answers", hear);
  return {
    elements: [element],
    prompt: ["Write a digit for the lanes"],
    show() {},
    close: () => scope.removeEventListener("mlpviz:answers", hear),
  };
}
