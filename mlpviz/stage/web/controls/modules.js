// Mounts the stage, the pad or the sweep, and carries its messages.
import { el } from "../dom.js";

function module({ kind }, { host, line, modules, styled }) {
  const element = el("div", { class: "mv" });
  let view;
  let closed = false;
  let asking = 0;
  let version; // of what the session was showing when it last replied

  /** With no message, the reply is what a new module starts from. */
  function send(value) {
    asking += 1;
    line.ask({ kind: "answer", name: kind, value }, ({ showing }, [content]) => {
      asking -= 1;
      // The reply to a message tells the module all that has changed, unless it was a refusal.
      if (content?.length || !value) version = showing[kind];
      if (!closed) view.update(content?.length ? content : undefined);
    });
  }

  const mounted = {
    hear: (showing) => !asking && showing[kind] !== version && send(),
    restyle: () => view.update(),
    unsent: () => view.unsent(),
  };
  Promise.all([import(`../${kind}.js`), styled]).then(([{ default: mount }]) => {
    if (closed) return;
    // This line loses nothing. To ask again while a slow answer is being made would only lengthen the queue.
    const busy = () => host.busy?.() || line.changing > 0 || asking > 0;
    view = mount(element, { send, busy, assetUrl: host.assetUrl, scope: host.scope, peer: "Python" });
    view.update();
    modules.add(mounted);
    send();
  });
  return {
    element,
    close() {
      closed = true;
      modules.delete(mounted);
      view?.close();
    },
  };
}
module.perPlace = true;

export const MODULES = { stage: module, pad: module, sweep: module };
