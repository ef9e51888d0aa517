// The Inside page's board: tabs, and the section that the frames are made for.
import { el, useStyles } from "../dom.js";
import network from "./network.js";
import signals from "./signals.js";
import { showStandings } from "./standing.js";
import step from "./step.js";
import surface from "./surface.js";
import { segmented } from "./widgets.js";

const SECTIONS = { network, signals, step, surface };
const NAMES = Object.keys(SECTIONS);
const TITLES = ["Network", "Signal flow", "One step by hand", "Loss surface"];

export default async function mount(area, stage) {
  await useStyles("boards/inside.css"); // canvases take their size from it
  let [scene, name, section] = [];
  const root = el("div", { class: "inside" });
  const tabs = segmented("Section", TITLES, (index) => stage.setOptions({ section: NAMES[index] }));
  area.append(el("div", { class: "inside-tabs" }, tabs.node), root);

  return {
    setScene(next) {
      scene = { ...next, lanes: next.lanes.map((lane, index) => ({ ...lane, ...next.shapes[index] })) };
      section?.setScene(scene);
    },
    paint(frame) {
      if (frame.section !== name) {
        name = frame.section;
        tabs.set(NAMES.indexOf(name));
        root.replaceChildren();
        section = SECTIONS[name](root, stage);
        section.setScene(scene);
      }
      section.paint(frame);
    },
    setDetails(details) {
      if (details.section === name) section.setDetails?.(details);
      showStandings(root, details.standings);
    },
  };
}
