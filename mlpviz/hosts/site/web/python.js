// Starts Python on a pack of files. The worker and the build's rehearsal share this, and so run the very same Python.

const LATER = "/site/later.json"; // as in python_files.py

function unpack(FS, pack) {
  let at = 4 + new DataView(pack.buffer, pack.byteOffset).getUint32(0, true);
  const folders = new Set();
  const write = (path, content) => {
    const folder = path.slice(0, path.lastIndexOf("/"));
    if (!folders.has(folder)) FS.mkdirTree(folder);
    folders.add(folder);
    FS.writeFile(path, content, { canOwn: true });
  };
  const json = (bytes) => JSON.parse(new TextDecoder().decode(bytes));
  for (const [path, size] of json(pack.subarray(4, at))) {
    const content = pack.subarray(at, (at += size));
    write(path, content);
    if (path === LATER) for (const absent of Object.values(json(content)).flat()) write(absent, new Uint8Array());
  }
}

/** `runtime` is the address of Pyodide's folder, and `pack` a promise of the pack's bytes. */
export async function startPython(runtime, pack, indexURL = runtime) {
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(
    ["pyodide.js", "pyodide.asm.js"].map((name) => import(`${runtime}${name}`)),
  );
  return loadPyodide({
    indexURL,
    createPyodideModule,
    // Without docstrings the byte code is a good deal smaller.
    env: { PYTHONPATH: "/lib/python3.14", PYTHONOPTIMIZE: "2" },
    fsInit: async (FS) => unpack(FS, await pack),
  });
}
