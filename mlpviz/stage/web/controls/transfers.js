// The controls that move files, or wait for work.
import { el, setText } from "../dom.js";
import { button, labelled, wording } from "./parts.js";

const MOST_BYTES = 50 * 2 ** 20; // as for the app, in .streamlit/config.toml
const problemLine = () => el("p", { class: "mv-problem", role: "alert" });

function upload(control, { line }) {
  const { name, kind, options = [], open_ended: multiple } = control;
  const camera = kind === "camera";
  const accept = camera ? "image/*" : options.map(([ending]) => `.${ending}`).join(",") || null;
  const problem = problemLine();
  async function onchange() {
    const files = [...input.files];
    const large = files.find((file) => file.size > MOST_BYTES);
    setText(problem, large ? `${large.name} is over ${MOST_BYTES / 2 ** 20} MB. Choose a smaller file.` : "");
    try {
      const buffers = large ? [] : await Promise.all(files.map((file) => file.arrayBuffer()));
      if (buffers.length) line.change({ kind: "upload", name, files: files.map((file) => file.name) }, buffers);
    } catch {
      setText(problem, "That file could not be read. Choose it again, or another.");
    }
    input.value = ""; // so that the same file can be brought again
  }
  const attributes = { type: "file", accept, multiple, capture: camera && "environment", "data-focus": name, onchange };
  const input = el("input", { class: "mv-file", ...attributes });
  return { element: labelled(control, input, problem) };
}

function download(control, { line }) {
  const problem = problemLine();
  const save = (reply, [content]) => {
    start.ariaBusy = null;
    setText(problem, reply.problem ?? "");
    if (!content) return;
    const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
    el("a", { href, download: control.value }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  };
  const start = button(control, () => {
    if (!start.ariaBusy) line.ask({ kind: "download", name: control.name }, save);
    start.ariaBusy = true;
  });
  return { element: el("div", {}, start, problem) };
}

/** The work starts when its bar is drawn, and again if a page that comes after it still has the bar. */
function work(control, context) {
  const bar = el("progress", { max: 1 });
  const update = () => {
    if (context.working) return;
    context.working = true;
    context.line.ask({ kind: "work" }, () => (context.working = false));
  };
  return { element: el("label", { class: "mv-work" }, el("span", {}, ...wording(control)), bar), update };
}

export const TRANSFERS = { upload, camera: upload, download, work };
