// A lane's status and score, beside the Inside page's lane pickers.
import { el, setText } from "../dom.js";

export function standingChip() {
  const parts = [el("b"), el("span", { class: "mv-status" }), el("span", { class: "mv-mark" })];
  return el("span", { class: "mv-standing", hidden: true }, ...parts);
}

/** Fills every chip under `root` with what Python says of the lane that its picker shows. */
export function showStandings(root, standings) {
  for (const chip of root.querySelectorAll(".mv-standing")) {
    const standing = standings?.[chip.dataset.lane];
    chip.hidden = !standing;
    if (!standing) continue;
    const { score, status, mark, help } = standing;
    [score, status, mark].forEach((text, index) => setText(chip.children[index], text));
    Object.assign(chip.dataset, { status, mark });
    chip.title = help;
  }
}
