// A widget's end of the line. It fetches the stage's modules from the kernel, mounts them, and carries their messages.

const script = (source) => URL.createObjectURL(new Blob([source], { type: "text/javascript" }));

/** The text of one of the kernel's assets. */
function asset(model, name) {
  return new Promise((done) => {
    model.on("msg:custom", function hear(message, [packed] = []) {
      if (message.asset !== name) return;
      model.off("msg:custom", hear);
      done(new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).text());
    });
    model.send({ asset: name });
  });
}

/** Gives `load(importer, path)`. A module in memory has no folder, so its relative imports are resolved here. */
function linked(sources, edition) {
  const urls = new Map();
  function url(importer, path) {
    const name = new URL(path, `file:///${importer}`).pathname.slice(1);
    if (!urls.has(name)) {
      const source = sources[name]
        .replace(/ from "(\.[^"]+)"/g, (_, inner) => ` from "${url(name, inner)}"`)
        .replace(/\bimport\(/g, `globalThis.mlpvizLoaders["${edition}"]("${name}", `);
      urls.set(name, script(source));
    }
    return urls.get(name);
  }
  return (importer, path) => import(url(importer, path));
}

/** All cells of a page share one copy. */
async function modules(model) {
  const [loaders, edition] = [(globalThis.mlpvizLoaders ??= {}), model.get("edition")];
  if (!loaders[edition]) {
    const sources = JSON.parse(await asset(model, "modules"));
    loaders[edition] ??= linked(sources, edition);
  }
  return Promise.all(["controls.js", "dom.js"].map((name) => loaders[edition]("", name)));
}

async function play(model, cell, signal) {
  let inView;
  await new Promise((shown) => {
    const watcher = new IntersectionObserver((entries) => (inView = entries.at(-1).isIntersecting) && shown());
    watcher.observe(cell);
    signal.addEventListener("abort", () => watcher.disconnect());
  });
  const [{ default: mount }, { theme }] = await modules(model);
  if (signal.aborted) return;

  cell.replaceChildren();
  const view = mount(cell, {
    scope: cell,
    send: (message, buffers) => model.send(message, undefined, buffers),
    busy: () => !inView, // out of sight, a race leaves the kernel to others
    assetUrl: () => asset(model, "plotly").then(script),
  });
  const hear = (message, buffers) => message.asset || view.receive(message, buffers);
  model.on("msg:custom", hear);

  const restyle = () => {
    const scheme = theme(cell).dark ? "dark" : "light";
    if (scheme === cell.style.colorScheme) return;
    cell.style.colorScheme = scheme;
    view.restyle();
  };
  restyle();
  const themes = setInterval(() => inView && restyle(), 1000); // notebooks have no common event for a new theme
  signal.addEventListener("abort", () => {
    clearInterval(themes);
    model.off("msg:custom", hear);
    view.close();
  });
}

export default () => {
  let views = 0;
  return {
    render({ model, el }) {
      const cell = Object.assign(document.createElement("div"), { className: "mv-cell", tabIndex: -1 });
      cell.dataset.lmSuppressShortcuts = true; // or JupyterLab would take R and the arrows for its own
      cell.append("Waiting for the kernel. If it has been restarted, run this cell again.");
      el.append(cell);
      const ending = new AbortController();
      play(model, cell, ending.signal);
      views += 1;
      return () => {
        ending.abort();
        if (!--views) model.send({ left: true });
      };
    },
  };
};
