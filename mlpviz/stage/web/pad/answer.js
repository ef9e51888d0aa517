// What the reader made of the writing, with a button for each digit; and the picture, where the writing is in one.
import { el, setText } from "../dom.js";

export function canvasOf(picture, label) {
  const canvas = el("canvas", { width: picture.width, height: picture.height, role: "img", "aria-label": label });
  canvas.getContext("2d").drawImage(picture, 0, 0);
  return canvas;
}

export function answerPanel(ask) {
  const shot = el("div", { class: "mv-shot", hidden: true });
  const answer = el("div", { class: "mv-answer" });
  const remark = el("p", { class: "mv-remark", "aria-live": "polite" });
  let before;

  function showDigits({ rows, chosen, text }) {
    let count = 0;
    const button = ({ digit, sure }) => {
      const own = count++;
      const look = { class: sure ? null : "mv-unsure", "aria-pressed": `${own === chosen}` };
      return el(
        "button",
        { type: "button", ...look, onclick: () => ask({ chosen: own }) },
        `${digit}${sure ? "" : "?"}`,
      );
    };
    const focused = answer.contains(document.activeElement);
    const lines = rows.flatMap((row, number) => [...(number ? [el("hr")] : []), ...row.map(button)]);
    answer.replaceChildren(...(lines.length ? lines : [el("span", {}, text)]));
    answer.classList.toggle("mv-many", count > 7 || rows.length > 1);
    if (focused) answer.querySelector('[aria-pressed="true"]')?.focus();
  }

  return {
    elements: [shot, el("div", { class: "mv-said" }, answer, remark)],
    show(reply) {
      shot.hidden = reply.drawn;
      if (reply.picture) shot.replaceChildren(canvasOf(reply.picture, "The picture, with a box round each digit"));
      // A button that is replaced between a press and its release is never clicked.
      const now = JSON.stringify([reply.rows, reply.chosen, reply.text]);
      if (now !== before) showDigits(reply);
      before = now;
      setText(remark, reply.remark);
    },
  };
}
