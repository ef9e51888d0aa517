// Draws a session's pages in any element, and talks to hosts/channel. It knows no host, and what no control does.
import { Children } from "./controls/children.js";
import { HOLDERS } from "./controls/holders.js";
import { INPUTS } from "./controls/inputs.js";
import { Line } from "./controls/line.js";
import { MODULES } from "./controls/modules.js";
import { symbol } from "./controls/parts.js";
import { TRANSFERS } from "./controls/transfers.js";
import { WORDS } from "./controls/words.js";
import { el, setText, useStyles } from "./dom.js";
import { navigation } from "./navigation.js";

const SETTLING_MS = 1000;

/**
 * The host's `send(message, buffers)` goes to `Channel.hear`, and it gives all that the channel sends to `receive`.
 * `assetUrl(name)` finds plotly.js. It may also give `busy()` as for a stage, the `root` address of its pages, a
 * `brand` element for the header, and a stage's `scope`.
 * The colours follow the element's `color-scheme`: call `restyle` when that changes.
 */
export default function mount(root, host) {
  const line = new Line(host);
  const context = {
    kinds: { ...INPUTS, ...WORDS, ...HOLDERS, ...TRANSFERS, ...MODULES },
    host,
    line,
    modules: new Set(),
    kept: new Map(), // what outlives a control, such as which sections are open
    styled: Promise.all(["stage.css", "controls.css"].map(useStyles)),
    set: (name, value) => line.change({ kind: "set", name, value }),
  };
  const [main, sidebar, contents] = ["mv-page", "mv-settings", "mv-stack"].map(
    (name) => new Children(el("div", { class: name }), context),
  );
  const links = el("div");
  const pages = navigation(links, go);
  const onclick = () => showSettings(opener.ariaExpanded !== "true");
  const opener = el("button", { class: "mv-button mv-opener", "aria-label": "Settings", onclick }, symbol("tune"));
  const aside = el("aside", { class: "mv-sidebar", "aria-label": "Settings" }, sidebar.element);
  const title = el("h2");
  const closer = el("button", { class: "mv-button mv-bare", "aria-label": "Close" }, symbol("close"));
  const dialog = el(
    "dialog",
    { class: "mv-dialog" },
    el("div", { class: "mv-title" }, title, closer),
    contents.element,
  );
  const header = el("div", { class: "mv-header" }, opener, host.brand, links);
  const heading = el("h2", { class: "mv-unseen" });
  const app = el("div", { class: "mv-app", hidden: true }, header, heading, aside, main.element, dialog);
  let page;
  let focus;

  function showSettings(open) {
    opener.ariaExpanded = open;
    app.classList.toggle("mv-open", open);
  }

  /** A pause or a stroke that is still on its way belongs to the page that is being left. */
  async function go(name) {
    let until = performance.now() + SETTLING_MS;
    while ([...context.modules].some((each) => each.unsent()) && performance.now() < until) {
      await new Promise((done) => setTimeout(done, 20));
      // Waiting for a slow session costs nothing, since the move would stand in the same queue.
      if (line.waiting.size) until = performance.now() + SETTLING_MS;
    }
    showSettings(false);
    context.set("page", name);
  }

  function draw() {
    focus = app.contains(document.activeElement) ? document.activeElement : undefined;
    context.place = page.place;
    pages.show({ pages: page.pages, page: page.name }, host.root);
    setText(heading, page.title);
    header.hidden = !page.pages.length;
    aside.hidden = opener.hidden = !page.sidebar.length;
    main.update(page.main);
    sidebar.update(page.sidebar);
    contents.update(page.dialog?.children);
    if (page.dialog) setText(title, (dialog.ariaLabel = page.dialog.label));
    if (page.dialog && !dialog.open && dialog.isConnected) dialog.showModal();
    if (!page.dialog) dialog.close();
    if (focus && !focus.isConnected) refocus();
  }

  /** The control with the focus has gone, as a lesson's choices do. The keyboard goes on from where it stood. */
  function refocus() {
    const again = focus.dataset.focus && app.querySelector(`[data-focus="${CSS.escape(focus.dataset.focus)}"]`);
    (again ?? (dialog.open ? closer : main.element)).focus({ preventScroll: true });
  }

  main.element.tabIndex = -1;
  main.element.addEventListener("pointerdown", () => showSettings(false));
  aside.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape" || opener.ariaExpanded !== "true") return;
    showSettings(false);
    opener.focus();
  });
  closer.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => page.dialog && !dialog.open && context.set(page.dialog.name));
  showSettings(false);
  root.append(app);
  context.styled.then(() => (app.hidden = false));
  line.ask({ kind: "show" });

  let undrawn = false;
  return {
    receive(message, buffers = []) {
      line.receive(message, buffers);
      if ("progress" in message)
        for (const bar of app.querySelectorAll(".mv-work progress")) bar.value = message.progress;
      if (message.page) [page, undrawn] = [message.page, true];
      // A page from before the viewer's last change would undo it for a moment.
      if (line.changing) return;
      if (undrawn) context.styled.then(() => line.changing || line.closed || draw());
      undrawn = false;
      if (message.showing && (!page || page.place === context.place))
        for (const each of context.modules) each.hear(message.showing);
    },
    /** Go to an address. `entry` is the one that was stored with it, if the viewer has been there. */
    open: (link, entry) => line.change({ kind: "open", link, entry }),
    restyle: () => context.modules.forEach((each) => each.restyle()),
    close() {
      line.closed = true;
      for (const each of [main, sidebar, contents]) each.update();
      app.remove();
    },
  };
}
