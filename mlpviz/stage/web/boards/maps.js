// The board for 2D data and tables: each lane's probability map under the data points.
import { el, setOptions, setText, surface } from "../dom.js";
import { brush } from "./brush.js";
import { confusionPanel } from "./confusion.js";
import { drawPoints } from "./points.js";
import { raceLayout } from "./race.js";

const amount = (value) => Number(value.toPrecision(3)).toLocaleString("en", { maximumSignificantDigits: 3 });

const MAPS = {
  kind: "mv-map",
  title: (scene, lane) =>
    `${scene.regression ? "Predicted values" : "Decision boundary"} of ${lane}, under the data points`,
  marks: (scene) => scene,
  tools: [],
  paint(canvases, frame) {
    const size = frame.maps.width;
    canvases.forEach((map, lane) => {
      if (map.width !== size) Object.assign(map, { width: size, height: size });
      map.getContext("2d", { alpha: false }).drawImage(frame.maps, 0, -lane * size);
    });
  },
};

/** `look` says what is painted with the points. */
export default function mount(root, stage, look = MAPS) {
  let scene;
  let ahead;
  let drawn;
  const lanes = [];

  const painter = brush(
    stage,
    root,
    () => ahead.extent,
    (label, x, y) => {
      lanes.forEach(({ points }, lane) => {
        const target = { context: points.getContext("2d"), width: points.clientWidth, height: points.clientHeight };
        drawPoints(target, { places: [x, y], y: [label] }, scene, stage.colours, {
          crowd: ahead.points[scene.pointSets[lane]].train.y.length,
        });
      });
    },
  );
  const layout = raceLayout(root, stage, {
    picture(lane) {
      const [map, points] = [el("canvas"), el("canvas")];
      const [across, up] = ["mv-across", "mv-up"].map((side) =>
        el("div", { class: side }, el("span"), el("span"), el("span")),
      );
      const label = look.title(scene, scene.lanes[lane].label);
      const area = el("div", { class: look.kind, role: "img", "aria-label": label }, map, points);
      lanes.splice(lane, Infinity, { map, points, across, up });
      painter.attach(area);
      return scene.ownUnits ? el("div", { class: "mv-axes" }, up, area, across) : area;
    },
  });
  const matrix = confusionPanel(stage);
  const selects = ["across", "up"].map((name) =>
    el("select", {
      "aria-label": `Column ${name} the map`,
      onchange: (event) => stage.setOptions({ [name]: Number(event.target.value) }),
    }),
  );
  const sliceHelp = "The network uses every column. The map holds the others at their mean, so points may lie off it.";
  const slicer = el(
    "span",
    { class: "mv-row", title: sliceHelp },
    "Slice through",
    selects[0],
    "and",
    selects[1],
    "with the rest at their mean",
  );
  const key = el("span", { class: "mv-help" });
  layout.tools.append(painter.element, key, slicer, ...look.tools);
  layout.side.append(matrix.element);

  function paintPoints() {
    if (!ahead) return;
    lanes.forEach(({ points }, lane) => {
      const target = surface(points, lane ? undefined : () => requestAnimationFrame(paintPoints));
      const twin = lanes[scene.pointSets.indexOf(scene.pointSets[lane])].points; // the first with these points
      if (twin !== points && twin.width) return target.context.drawImage(twin, 0, 0, target.width, target.height);
      const { train, test } = ahead.points[scene.pointSets[lane]];
      const crowd = train.y.length + test.y.length;
      drawPoints(target, train, look.marks(scene), stage.colours, { crowd });
      return drawPoints(target, test, look.marks(scene), stage.colours, { crowd, hollow: true });
    });
  }

  return {
    setScene(next) {
      scene = next;
      const rebuilt = layout.setScene(scene);
      painter.setScene(scene, rebuilt);
      painter.element.hidden = Boolean(look.marks(scene).plain);
      if (ahead && ahead.points.length <= Math.max(...scene.pointSets)) ahead = undefined; // another race's
      drawn = undefined;
      setText(key, `● training  ○ ${scene.heldOut}`);
      if (!rebuilt) return;
      matrix.setScene(scene);
      slicer.hidden = !scene.sliced || Boolean(scene.recorded);
      for (const select of selects) setOptions(select, scene.axes, [...scene.axes.keys()]);
    },
    setAhead(next) {
      ahead = next;
      layout.setAhead(ahead);
      const version = `${ahead.pointsVersion} ${stage.colours.dark}`;
      if (version === drawn) return;
      drawn = version;
      paintPoints();
      ahead.axes.forEach(({ name, ends, margins }, index) => {
        selects[index].value = scene.axes.indexOf(name);
        const texts = [amount(ends[0]), name, amount(ends[1])];
        for (const { [index ? "up" : "across"]: side } of lanes) {
          texts.forEach((text, place) => setText(side.children[place], text));
          side.style.paddingInline = margins.map((share) => `max(0px, ${share} * var(--size) - 0.7em)`).join(" ");
        }
      });
    },
    paint(frame) {
      const canvases = lanes.map(({ map }) => map);
      look.paint(canvases, frame, scene);
      layout.paint(frame);
    },
    setDetails(details) {
      layout.setDetails(details);
      matrix.show(details.confusion);
    },
    close: layout.close,
  };
}
