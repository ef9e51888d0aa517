// A confusion matrix, as a real table.
import { el, setText } from "../dom.js";

export function confusionPanel(stage) {
  const title = el("h3");
  const table = el("table", { class: "mv-confusion" });
  const about = el("p", { class: "mv-help" }, "A row for each true class, a column for each answer.");
  const scroller = el(
    "div",
    { class: "mv-scroll", tabindex: 0, role: "group", "aria-label": "Confusion matrix" },
    table,
  );
  const element = el("section", { hidden: true }, title, about, scroller);
  let cells = [];
  let scene;
  return {
    element,
    setScene(next) {
      scene = next;
      const { classes } = scene;
      cells = classes.map(() => classes.map(() => el("td")));
      const heading = (name, scope) => el("th", { scope, title: name }, el("span", {}, name));
      table.classList.toggle("mv-long-names", classes.length > 4 && classes.some((name) => name.length > 3));
      table.replaceChildren(
        el("tr", {}, el("td"), ...classes.map((name) => heading(name, "col"))),
        ...classes.map((name, row) => el("tr", {}, heading(name, "row"), ...cells[row])),
      );
    },
    show(counts) {
      element.hidden = !counts;
      if (!counts) return;
      setText(title, `Confusion of ${scene.lanes[stage.view.lane].label}`);
      cells.forEach((row, truth) => {
        const counted = counts.subarray(truth * row.length, (truth + 1) * row.length);
        const total = counted.reduce((sum, count) => sum + count, 0) || 1;
        row.forEach((cell, answer) => {
          const strength = 0.5 * Math.sqrt(counted[answer] / total);
          setText(cell, counted[answer] ? `${counted[answer]}` : "");
          cell.style.background = `rgb(${answer === truth ? "0 158 115" : "213 94 0"} / ${strength})`;
        });
      });
    },
  };
}
