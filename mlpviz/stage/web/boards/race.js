// What every race shows: a card for each lane, the curves, the selected lane's weights, and the verdict.
import { el, setText, short } from "../dom.js";
import { curves } from "./curves.js";
import { arrangeCards } from "./grid.js";
import { MOST_LAYERS, drawHistograms } from "./histograms.js";

/** `picture(lane)` gives the element that fills a lane's card, and `shape` is what `arrangeCards` needs to know of it. */
export function raceLayout(root, stage, { picture, ...shape }) {
  const grid = el("div", { class: "mv-lanes" });
  const tools = el("div", { class: "mv-tools" });
  const verdict = el("p", { class: "mv-verdict", tabindex: 0 });
  const scoring = el("p", { class: "mv-help mv-scoring" });
  const chart = curves(stage);
  const weightsTitle = el("h3");
  const weights = el("canvas", { class: "mv-weights", role: "img" });
  const extras = el("div", { class: "mv-extras" });
  const main = el("div", { class: "mv-main" }, verdict, grid, scoring, tools);
  const weightsHelp =
    "Each layer's weights now, over their starting spread in grey. The axis ends at the largest weight.";
  const side = el(
    "div",
    { class: "mv-side" },
    chart.element,
    el("section", { title: weightsHelp }, weightsTitle, weights),
  );
  root.append(el("div", { class: "mv-race" }, main, side), extras);
  let scene;
  let cards = [];
  let frame;

  const arrange = () => scene && arrangeCards(grid, scene, shape);
  const watcher = new ResizeObserver(() => requestAnimationFrame(arrange));
  watcher.observe(main);
  window.addEventListener("resize", arrange);

  function makeCard({ label, colour }, lane) {
    const select = () => lane !== stage.view.lane && stage.setView({ lane });
    const limit = scene.limits[lane][0];
    const card = {
      button: el(
        "button",
        { type: "button", class: "mv-name", title: label },
        el("i", {}, `${lane + 1}`),
        el("span", {}, label),
      ),
      accuracy: el("b"),
      status: el("span", { class: "mv-status" }),
      mark: el("span", { class: "mv-mark" }),
      note: el("span", { class: "mv-note" }),
      strip: el("canvas", { class: "mv-strip", role: "img", "aria-label": `Weight histograms of ${label}, by layer` }),
    };
    const ranges = scene.limits[lane].map((each) => `±${short(each)}`).join(", ");
    card.element = el(
      "div",
      { class: "mv-lane", style: `--lane: ${colour}`, onclick: select },
      el("div", { class: "mv-head", title: `Starting weights: ${ranges}` }, card.button, card.accuracy),
      picture(lane),
      el("div", { class: "mv-foot" }, card.status, card.note),
      el(
        "div",
        { class: "mv-foot", title: `Weights by layer. They started in ${ranges}` },
        card.strip,
        el("small", {}, `init ±${short(limit)}`),
      ),
      card.mark,
    );
    return card;
  }

  function paintWeights() {
    if (!frame?.weights) return;
    const { lane } = stage.view;
    cards.forEach(({ strip }, each) => drawHistograms(strip, scene, frame.weights, each, stage.colours, paintWeights));
    drawHistograms(weights, scene, frame.weights, lane, stage.colours, paintWeights, true);
  }

  let selected;
  function showSelection() {
    selected = stage.view.lane;
    cards.forEach(({ element, button }, lane) => {
      element.classList.toggle("mv-selected", lane === selected);
      button.setAttribute("aria-pressed", lane === selected);
    });
    const { label } = scene.lanes[selected];
    setText(weightsTitle, `Weights of ${label}`);
    weights.setAttribute("aria-label", `Histograms of the weights of ${label}, by layer`);
    weights.style.height = `${Math.ceil(Math.min(scene.sizes[selected].length - 1, MOST_LAYERS) / 3) * 104}px`;
  }

  return {
    tools,
    side,
    extras,
    /** True where the cards were built anew. */
    setScene(next) {
      const same =
        scene?.origin === next.origin && `${scene.lanes.map((l) => l.label)}` === `${next.lanes.map((l) => l.label)}`;
      scene = next;
      if (!same) {
        frame = undefined;
        cards = scene.lanes.map(makeCard);
        grid.replaceChildren(...cards.map(({ element }) => element));
      }
      stage.view.lane = Math.min(stage.view.lane, cards.length - 1);
      grid.classList.toggle("mv-regression", scene.regression);
      chart.setScene(scene);
      showSelection();
      arrange();
      return !same;
    },
    paint(next) {
      frame = { ...next, weights: next.weights ?? frame?.weights };
      if (selected !== stage.view.lane) showSelection();
      cards.forEach(({ accuracy }, lane) => setText(accuracy, frame.scores[lane]));
      paintWeights();
      chart.paint(frame);
    },
    setDetails(details) {
      const { goal } = scene;
      cards.forEach(({ element, accuracy, status, mark, note }, lane) => {
        const reached = details.reached[lane];
        setText(status, details.status[lane]);
        status.title = scene.statusHelp[details.status[lane]];
        Object.assign(element.dataset, { status: details.status[lane], mark: details.marks[lane] });
        setText(mark, details.marks[lane]);
        accuracy.title = `${scene.regression ? "R²" : "Accuracy"} on ${details.scoredOn}`;
        const timed = details.timed[lane];
        const unit = grid.matches(".mv-small") ? "" : "epoch ";
        const untimed = reached === null ? "" : `meets ${goal}`;
        setText(note, timed ? `${goal} at ${unit}${Number(reached.toFixed(3))}` : untimed);
        note.title = timed ? `First measured at the target of ${goal} at epoch ${reached}` : "";
      });
      setText(verdict, details.verdict);
      setText(scoring, details.scoring);
    },
    setAhead: (ahead) => chart.show(ahead.curves),
    close() {
      watcher.disconnect();
      chart.close();
      window.removeEventListener("resize", arrange);
    },
  };
}
