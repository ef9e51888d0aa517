// The drawing pad, and beside it the panel of the Digits page's view. It sends strokes; Python reads them.
import { el, setText, useStyles } from "./dom.js";
import { Exchange, OFFLINE } from "./exchange.js";
import { foolingPanel } from "./pad/fooling.js";
import { lanesPanel } from "./pad/lanes.js";
import { Pen } from "./pad/pen.js";
import { forgetColours } from "./pad/pixels.js";
import { readingPanel } from "./pad/reading.js";
import { symbolsPanel } from "./pad/symbols.js";
import { inOrder } from "./wire.js";

await useStyles("pad.css");

// Each makes {elements, show(reply), prompt} and perhaps {penMoved, repaint, close}.
const PANELS = { read: readingPanel, fool: foolingPanel, teach: symbolsPanel, race: lanesPanel };
const GAP_MS = 25; // from one message to the next, while the pen moves
const NARROW = matchMedia("(max-width: 860px)"); // hosts fold their sidebar away

export default function mount(root, host) {
  let view;
  let panel;
  let drawn = true;
  let changes = [];
  let [numbered, sentAt, updates] = [0, 0, 0];
  const asked = { chosen: -1, pointed: null, wanted: null };
  const notice = el("p", { class: "mv-notice", role: "status" });
  const say = (words) => setText(notice, words);
  const exchange = new Exchange(host, {
    message() {
      sentAt = performance.now();
      const ink = { strokes: drawn ? pen.strokes : null, passing: pen.passing, moving: pen.moving };
      const place = { client: exchange.client, teaching: view === "teach", narrow: NARROW.matches };
      return structuredClone({ ...ink, ...place, ...asked, changes });
    },
    silent: () => say(OFFLINE),
  });
  const refresh = () => root.dispatchEvent(new Event("mlpviz:refresh", { bubbles: true, composed: true }));
  const pause = () => (pen.moving ? Math.max(0, sentAt + GAP_MS - performance.now()) : 0);

  function ask(wishes = {}) {
    Object.assign(asked, wishes);
    exchange.ask(pause());
    root.dataset.current = false;
  }

  function change(details) {
    changes.push({ ...details, number: ++numbered });
    ask();
  }

  const pen = new Pen(say, () => {
    panel.penMoved?.();
    ask({ chosen: -1, pointed: null });
  });
  const layout = el("div", { class: "mv-reader", hidden: true }, pen.element);
  pen.element.append(notice);
  root.dataset.testid = "reader";
  root.append(layout);

  function enter(reply) {
    // The symbols have a drawing of their own, and the other views share one.
    if (!view || [view, reply.view].includes("teach") || (pen.passing && !reply.drawn))
      pen.load(reply.strokes, reply.passing);
    panel?.close?.();
    view = layout.dataset.view = reply.view;
    panel = PANELS[view]({ pen, ask, change, say, scope: host.scope ?? window });
    asked.pointed = null;
    layout.replaceChildren(pen.element, ...panel.elements);
    layout.hidden = false;
    pen.prompt = panel.prompt;
    pen.paint();
    if (reply.drawn && !pen.strokes.length) pen.write(reply.example, view === "read");
    if (view === "race" && reply.narrow !== NARROW.matches) ask();
    else if (pen.strokes.length && !reply.drawn) refresh();
  }

  function show([reply]) {
    drawn = reply.drawn ?? true;
    pen.element.hidden = !drawn;
    if (reply.view !== view) enter(reply);
    say("");
    const done = changes.filter(({ number }) => number <= reply.acknowledged);
    changes = changes.slice(done.length);
    layout.classList.toggle("mv-racing", Boolean(reply.racing));
    if (!pen.moving) forgetColours(); // a change of theme may come with a reply
    panel.show(reply, done);
    if (!pen.moving) pen.paint();
    // A paused race has new writing to read.
    if (exchange.answered(reply.answers, pause())) refresh();
    const [text, example] = [reply.reading ?? "", Boolean(reply.drawn && pen.passing)];
    Object.assign(root.dataset, { text, example, current: exchange.idle && !pen.writing, updates: ++updates });
  }

  const turned = () => view === "race" && ask();
  NARROW.addEventListener("change", turned);
  const receive = inOrder((parts) => root.isConnected && show(parts));
  return {
    update(message) {
      if (message) return receive(message);
      if (pen.moving) return undefined;
      forgetColours();
      panel?.repaint?.();
      return panel && pen.paint();
    },
    unsent: () => (exchange.unsent && !pen.passing) || changes.length > 0,
    close() {
      NARROW.removeEventListener("change", turned);
      [exchange, pen, panel].forEach((part) => part?.close?.());
    },
  };
}
