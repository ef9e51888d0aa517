// Runs the visitor's session, away from the thread that paints. It tells site.js how far it is, and of any failure.
import { startPython } from "./python.js";

const DOWNLOADS = 0.8; // of the progress bar; the rest is Python's own start
let visit;
let started;

function fail(error, kind) {
  console.warn(error);
  const text = `${error?.message ?? error}`;
  const memory = /MemoryError|out of memory|OOM|(allocat\w+|grow)\b.*\b(failed|memory)|could not allocate/i.test(text);
  const download = /DownloadError|dynamically imported|module script/i.test(text);
  postMessage({
    failed: kind ?? (memory ? "memory" : download ? "download" : "fault"),
    detail: text.trim().split("\n").at(-1),
  });
}

/** A later pack. Python is in the middle of opening one of its files, so this has to wait for it. */
function fetchNow(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  postMessage({ fetching: url });
  try {
    request.send();
  } catch {
    // Python says so, in the page.
  }
  postMessage({ fetched: url });
  return new Uint8Array(request.status === 200 ? request.response : 0);
}

async function start({ root, about: { places, sizes }, ...tab }) {
  let arrived = 0;
  const count = (bytes, onward) => {
    postMessage({ loaded: (DOWNLOADS * (arrived += bytes.length)) / (sizes.runtime + sizes.start) });
    onward.enqueue(bytes);
  };
  // Pyodide only warns of a download that fails, and then waits for ever. It also needs a type that servers may not give.
  const plainFetch = fetch;
  self.fetch = async (url) => {
    try {
      const response = await plainFetch(url);
      if (!response.ok) throw new Error(`${url} answered with HTTP ${response.status}`);
      const [body, copy] = response.body.pipeThrough(new TransformStream({ transform: count })).tee();
      copy.pipeTo(new WritableStream()).catch((error) => fail(error, "download"));
      return new Response(body, { headers: { "Content-Type": "application/wasm" } });
    } catch (error) {
      fail(error, "download");
      return new Promise(() => {});
    }
  };
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = (...given) =>
    instantiate(...given).catch((error) => {
      fail(
        error,
        error instanceof RangeError
          ? "memory"
          : /magic/.test(error) || error instanceof TypeError
            ? "download"
            : "browser",
      );
      throw error;
    });
  const pack = fetch(root + places.start)
    .then(({ body }) => new Response(body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer())
    .then((buffer) => new Uint8Array(buffer));
  pack.catch((error) => fail(error, "download"));
  const python = await startPython(root + places.runtime, pack);
  postMessage({ loaded: (1 + DOWNLOADS) / 2 });
  const post = (text, contents) => {
    const buffers = contents.toJs({ create_pyproxies: false });
    const transfer = buffers.map(({ buffer }) => buffer);
    postMessage({ text, buffers }, transfer);
  };
  const globals = python.toPy({ tab: JSON.stringify({ root, ...tab }), post, fetch: (name) => fetchNow(root + name) });
  const begin = `
import json, sys
from pathlib import Path
from mlpviz.hosts.site.browser.packs import Later
sys.addaudithook(Later(json.loads(Path("/site/later.json").read_text()), lambda name: fetch(name).to_bytes()))
from mlpviz.hosts.site.browser.visit import Visit
visit = Visit(json.loads(tab), post)
(lambda text, buffers: visit.hear(text, [each.to_bytes() for each in buffers])), visit.catch_up
`;
  const [hear, catchUp] = python.runPython(begin, { globals }).toJs();
  visit = { hear, catchUp };
  postMessage({ ready: true });
}

self.onmessage = async ({ data }) => {
  try {
    await (started ??= start(data));
    if (data.message) visit.hear(JSON.stringify(data.message), data.buffers);
    if (data.catchUp) {
      visit.catchUp(...data.catchUp);
      postMessage({ caughtUp: true });
    }
  } catch (error) {
    fail(error);
  }
};
