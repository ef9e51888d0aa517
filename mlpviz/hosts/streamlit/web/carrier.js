// Carries bytes between Streamlit's components and the modules in stage/web, which know nothing of Streamlit.
import { Tab } from "./tab.js";

const QUIET_MS = 120;
const mounted = new WeakMap();
let tab;
let quietUntil = 0;
let sending = false;
let sender; // of the message that Streamlit is working on, if it has nothing else to do

// Streamlit merges a widget's change with a message sent in the same instant, which costs the change a second run.
for (const name of ["pointerdown", "click", "keydown"]) {
  const heard = ({ target }) => {
    if (target === document.body || target.closest?.(".mv")) return;
    quietUntil = performance.now() + QUIET_MS;
    sender = undefined;
  };
  window.addEventListener(name, heard, true);
}

/** A length, the envelope that connection.py writes for the tab, and the session's reply. */
function unwrap(data) {
  const bytes = new Uint8Array(data);
  const end = 4 + new DataView(bytes.buffer).getUint32(0, true);
  return [JSON.parse(new TextDecoder().decode(bytes.subarray(4, end))), bytes.subarray(end)];
}

async function build(entry, name, places, page) {
  const [{ useStyles }, module] = await Promise.all(["dom", name].map((each) => import(`${places.stage}${each}.js`)));
  await useStyles("stage.css");
  entry.root.className = "mv";
  entry.view = module.default(entry.root, {
    send(message) {
      sender = entry;
      entry.component.setStateValue("message", { message, holds: tab.holds });
      // Streamlit joins all that is set before its own timeout in one message, which reruns only one module's fragment.
      sending = true;
      setTimeout(() => (sending = false));
    },
    busy(overtaking) {
      if (!page.isConnected()) return "offline";
      if (sending) return true;
      // A message can cost the run that it overtakes its output, which is no loss if that is only an unwanted reply.
      return tab.isBehind || performance.now() < quietUntil || (page.isRunning() && !(overtaking && sender === entry));
    },
    assetUrl: (file) => `${places.plotly}${file}`,
  });
  tab.views.add(entry.view);
}

/** Streamlit calls this on every update, and calls what it returns when the component leaves the page. */
export async function carry(component, places, page, Address) {
  const [envelope, reply] = unwrap(component.data);
  const { parentElement } = component;
  tab ??= new Tab(places, page, Address);
  if (!mounted.has(parentElement)) {
    const entry = { root: parentElement.appendChild(document.createElement("div")) };
    entry.built = envelope.module === "tab" ? tab.mount(entry) : build(entry, envelope.module, places, page);
    mounted.set(parentElement, entry);
  }
  const entry = Object.assign(mounted.get(parentElement), { component });
  if (envelope.reply !== entry.reply) sender = undefined;
  tab.receive(envelope);
  await entry.built;
  if (entry.root.isConnected) entry.view?.update(envelope.reply === entry.reply || !reply.length ? undefined : reply);
  entry.reply = envelope.reply;
  return () => {
    // It is also called for an update that the next one overtook.
    if (parentElement.isConnected || mounted.get(parentElement) !== entry) return;
    tab.views.delete(entry.view);
    entry.view?.close();
    entry.root.remove();
    mounted.delete(parentElement);
  };
}
