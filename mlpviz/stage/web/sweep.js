// A sweep's progress and chart. Asking for the next chart is what makes the sweep train.
import { Chart, useAssets } from "./chart.js";
import { el, setText } from "./dom.js";
import { Exchange, OFFLINE } from "./exchange.js";
import { inOrder } from "./wire.js";

const REST_MS = 100;

export default function mount(root, host) {
  useAssets(host.assetUrl);
  let shown;
  let action;
  let acted = 0;
  let timer;
  const exchange = new Exchange(host, {
    message: () => ({ client: exchange.client, sweep: shown?.sweep ?? "", action }),
    silent: () => setText(status, OFFLINE),
  });
  const act = (kind, arm) => {
    action = { number: ++acted, kind, arm };
    exchange.ask();
  };
  const bar = el("progress", { max: 1, value: 0, "aria-label": "Runs finished" });
  const status = el("span", { class: "mv-help" });
  // Two buttons, so that a second click on Cancel cannot land on Resume.
  const cancel = el("button", { type: "button", onclick: () => act("cancel") }, "Cancel");
  const resume = el("button", { type: "button", onclick: () => act("resume") }, "Resume");
  const holder = el("div", { role: "img" });
  const [verdict, caption] = [el("p"), el("p", { class: "mv-help" })];
  root.dataset.testid = "sweep";
  root.append(
    el("div", { class: "mv-sweep" }, el("header", {}, cancel, bar, status, resume), holder, verdict, caption),
  );
  const chart = new Chart(holder, ({ customdata }) => customdata != null && act("watch", customdata));

  function show([reply]) {
    if (action?.number <= reply.acknowledged) action = undefined;
    exchange.answered(reply.answers);
    if (!reply.figure) return undefined;
    shown = reply;
    bar.value = reply.progress;
    setText(status, reply.status);
    setText(verdict, reply.verdict);
    setText(caption, reply.caption);
    const moveFocus = [cancel, resume].includes(document.activeElement);
    [cancel.disabled, resume.hidden, cancel.hidden] = [!reply.running, reply.running || reply.complete, reply.complete];
    if (moveFocus) (reply.running ? cancel : resume).focus();
    holder.style.setProperty("--wanted", `${reply.figure.layout.height}px`);
    holder.setAttribute("aria-label", reply.alt);
    Object.assign(root.dataset, { running: reply.running, progress: reply.progress });
    clearTimeout(timer);
    if (reply.running) timer = setTimeout(() => exchange.idle && exchange.ask(), REST_MS);
    return chart.show(reply.figure);
  }

  const receive = inOrder((parts) => root.isConnected && show(parts));
  return {
    update: (message) => (message ? receive(message) : shown && chart.show(shown.figure)),
    unsent: () => exchange.unsent,
    close() {
      clearTimeout(timer);
      exchange.close();
      chart.close();
    },
  };
}
