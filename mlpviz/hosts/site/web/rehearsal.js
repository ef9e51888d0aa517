// Run by the build with Node.js, in a folder that holds the runtime: see browser/rehearsal.py.
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { startPython } from "./python.js";

try {
  const python = await startPython(new URL(".", import.meta.url).href, readFileSync("in"), `${process.cwd()}/`);
  const pack = python.runPython(`
import sys
from mlpviz.hosts.site.browser.packs import Witness
sys.addaudithook(witness := Witness())
from mlpviz.hosts.site.browser.rehearsal import rehearse
rehearse(witness)
`);
  writeFileSync("out", pack.toJs());
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
