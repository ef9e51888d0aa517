// Says how far Python has loaded, and what has gone wrong if it cannot go on.
import { el } from "./stage/dom.js";

const FAILURES = {
  browser:
    "This browser cannot run the site, which needs WebAssembly. Use a recent Chrome, Edge, Firefox or Safari, without a lockdown mode.",
  download: "Part of this site could not be downloaded. Check the connection, and reload the page.",
  memory: "This tab has run out of memory. Close other tabs and reload, or start afresh with smaller networks.",
  fault: "Something went wrong in mlpviz itself. Reload to go on from where you were.",
};
const BRIEF_MS = 250; // a wait shorter than this is not worth a word

const box = document.querySelector("#status");
const [words, bar] = box.firstElementChild.children;
let timer;

export function loaded(share) {
  bar.value = Math.max(bar.value, share);
}

export function waitingFor(text) {
  clearTimeout(timer);
  box.hidden = true;
  if (!text) return;
  words.textContent = text;
  bar.removeAttribute("value");
  timer = setTimeout(() => (box.hidden = false), BRIEF_MS);
}

/** `afresh` forgets what the tab holds, in case that is the cause. */
export function failed(kind, detail, afresh) {
  if (document.querySelector("#failure")) return;
  waitingFor();
  const reload = kind !== "browser" && el("button", { onclick: () => location.reload() }, "Reload");
  const restart = ["memory", "fault"].includes(kind) && el("button", { onclick: afresh }, "Start afresh");
  const cause = kind === "fault" && el("small", {}, detail);
  const parts = [el("p", {}, FAILURES[kind]), cause, reload, restart].filter(Boolean);
  document.querySelector("dialog[open]")?.close();
  document.body.prepend(el("div", { id: "failure", role: "alert" }, ...parts));
}
