// Read my writing: the answer, the network at work, and on request the steps that prepare the ink.
import { el } from "../dom.js";
import { answerPanel, canvasOf } from "./answer.js";
import { networkPanel } from "./network.js";

export function readingPanel({ ask }) {
  const answer = answerPanel(ask);
  const network = networkPanel((pointed) => ask({ pointed }));
  const figures = el("div");
  const steps = el("section", { class: "mv-steps" }, el("h3", {}, "From the ink to the network's input"), figures);
  const figure = ([label, picture]) => el("figure", {}, canvasOf(picture, label), el("figcaption", {}, label));
  return {
    elements: [...answer.elements, network.element, steps],
    prompt: ["Write a digit, or several", "Your turn: write a digit here"],
    show(reply) {
      answer.show(reply);
      network.show(reply.activity);
      const opened = steps.hidden && reply.showingSteps;
      steps.hidden = !reply.showingSteps;
      figures.replaceChildren(...reply.steps.map(figure));
      // They come between the pad and their own switch, which they would push off the screen.
      if (opened) steps.scrollIntoView({ block: "center" });
    },
    penMoved: network.forget,
    repaint: network.paint,
  };
}
