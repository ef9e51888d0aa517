// The page's side of the site: joins the renderer to the worker, the address and the recorded opening.
import { Opening } from "./opening.js";
import { Address } from "./stage/address.js";
import mount from "./stage/controls.js";
import { el } from "./stage/dom.js";
import * as status from "./status.js";

const main = document.querySelector("main");
const root = new URL("../", import.meta.url);
const about = JSON.parse(document.querySelector("#about").textContent);
const address = new Address(root);
const darkness = matchMedia("(prefers-color-scheme: dark)");
const embedded = new URLSearchParams(location.search).get("embed") === "true";
const memo = { made: address.kept("made"), moments: address.kept("moments") };

let opening = !address.link && !memo.made ? new Opening(root + about.places.opening, darkness.matches) : undefined;
let worker;

let held = []; // messages that wait for the session to be live
let lastMove; // the id of an `open` that is under way; until its reply, links are of the page before
let isBroken = false;

function fail(kind, detail) {
  isBroken = true;
  worker?.terminate();
  status.failed(kind, detail, () => {
    for (const name of Object.keys(memo)) address.keep(name, "");
    location.assign(root);
  });
}

function send(message, buffers) {
  if (message.kind === "open") lastMove = message.id;
  if (!held) return worker.postMessage({ message, buffers }, buffers);
  const recorded = !held.length && opening?.answer(message);
  if (!recorded) held.push([message, buffers]);
  else recorded.then((reply) => view.receive(...reply)).catch(() => fail("download"));
  // The first boundary has the network to itself.
  if (!recorded || opening.played > 2) worker ?? startWorker();
}

function receive(reply, buffers) {
  view.receive(reply, buffers);
  if (reply.answers === lastMove) lastMove = undefined;
  for (const name of Object.keys(memo)) {
    if (name in reply && reply[name] !== memo[name]) address.keep(name, (memo[name] = reply[name]));
  }
  if (reply.entry && !lastMove) address.write({ link: reply.link.replace(/^\w+/, "$&/"), entry: reply.entry });
  if (reply.page) document.title = `${reply.page.title} · mlpviz`;
}

function goLive() {
  const waiting = held;
  held = opening = undefined;
  for (const each of waiting) send(...each);
  status.waitingFor();
  main.dataset.live = true;
  // This needs HTTPS or localhost. Elsewhere the site works, but not offline.
  navigator.serviceWorker?.register(new URL("offline.js", root)).catch(() => {});
}

function startWorker() {
  if (isBroken) return;
  worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.onerror = ({ message }) => fail(message ? "fault" : "download", message);
  worker.onmessage = ({ data }) => {
    if (data.text) receive(JSON.parse(data.text), data.buffers);
    else if (data.failed) fail(data.failed, data.detail);
    else if (data.loaded) status.loaded(data.loaded);
    else if (data.ready && opening) worker.postMessage({ catchUp: [opening.shown, opening.sent] });
    else if (data.ready || data.caughtUp) goLive();
    else if (!held) status.waitingFor(data.fetching && "Downloading");
    // What was fetched before the service worker began has to be kept too.
    if (data.fetched) navigator.serviceWorker?.ready.then(({ active }) => active.postMessage(data.fetched));
  };
  // With the recording's memo, the session has the very race that is on screen.
  const { made, moments } = opening?.news ?? memo;
  worker.postMessage({ root: root.href, about, embedded, made, moments });
  lastMove ??= "arrival";
  worker.postMessage({
    message: { id: "arrival", kind: "open", link: address.link, entry: address.entry },
    buffers: [],
  });
}

// The address is about to change, and the icon would be looked for from the new one.
for (const link of document.querySelectorAll("link[rel=icon], link[rel=license]")) link.setAttribute("href", link.href);
await opening?.loaded.catch(() => (opening = undefined));
if (!globalThis.WebAssembly) fail("browser");
const view = mount(main, {
  send,
  busy: () => isBroken || held?.length > 0,
  assetUrl: (name) => root + about.places.plotly + name,
  root,
  brand: el("img", { src: new URL("stage/logo.svg", import.meta.url), alt: "mlpviz", width: 96, height: 24 }),
});
// A hidden tab, or a visitor who wants no motion, asks for no frames.
setTimeout(() => worker ?? startWorker(), 1000);
addEventListener("popstate", () => view.open(address.link, address.entry));
darkness.addEventListener("change", () => view.restyle());
