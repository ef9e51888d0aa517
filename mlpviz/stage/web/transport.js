// The bar above a stage: play, step, speed and the timeline, with their keys.
import { el, icon, setOptions, setText } from "./dom.js";

const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M6.5 5h4v14h-4zM13.500 5h4v14h-4z",
  step: "M6 6v12l9-6zM16 6h2.500v12H16z",
  epoch: "M3 6v12l8-6zM11 6v12l8-6zM19 6h2.500v12H19z",
  restart: "M12 5V2L7 6l5 4V7a5.500 5.500 0 1 1-5.500 5.500h-2A7.500 7.500 0 1 0 12 5z",
};
const TYPING =
  "input:not([type=range],[type=checkbox]), textarea, select, [role=combobox], [role=listbox], [role=dialog]";
const USES_SPACE = "button, summary, input[type=checkbox], [role=button], [role=radio], [role=tab]";
const USES_ARROWS =
  "input, [role=slider], [role=radio], [role=radiogroup], [role=toolbar], [role=tab], [role=grid], [role=application], .mv-map";

const iconButton = (name, label, onclick) =>
  el("button", { type: "button", class: "mv-icon", title: label, "aria-label": label, onclick }, icon(ICONS[name]));

export function transport(player, scope, peer = "the server") {
  const toggle = () => (player.playing ? player.pause() : player.play());
  const byEpoch = (sign) => {
    const from = player.goal?.epoch ?? player.epoch;
    player.playing = false;
    player.seek(sign > 0 ? Math.floor(from) + 1 : Math.ceil(from) - 1);
  };
  const act = (kind) => player.scene?.editable && player.act({ kind });
  const restart = () => {
    Object.assign(player, { head: 0, playing: player.playing || player.finished });
    player.seek(0);
    act("restart");
  };
  const share = () => {
    player.pause();
    act("share");
  };
  const bySpeed = (change) => {
    const { speeds } = player.scene;
    player.setSpeed(speeds[speeds.indexOf(player.speed) + change] ?? player.speed);
  };
  let dragging = false;
  const scrub = (moving) => {
    dragging = moving;
    player.playing = false;
    player.seek(Number(timeline.value), { dragging });
  };

  const playButton = iconButton("pause", "Pause (space)", toggle);
  playButton.classList.add("mv-play");
  const speed = el("select", {
    "aria-label": "Speed",
    title: "Speed (+ and −)",
    onchange: () => player.setSpeed(speed.value),
  });
  const timeline = el("input", { type: "range", min: 0, step: "any", value: 0, "aria-label": "Epoch" });
  timeline.addEventListener("input", () => scrub(true));
  timeline.addEventListener("change", () => scrub(false));
  const [epoch, updates] = [el("b"), el("small")];
  const editing = el(
    "span",
    { class: "mv-row", hidden: true },
    el(
      "button",
      { type: "button", title: "Start again from other random weights (N)", onclick: () => act("reseed") },
      "New seed",
    ),
    el("button", { type: "button", title: "Links, files, slides and homework", onclick: share }, "Share"),
  );
  const element = el(
    "div",
    { class: "mv-bar" },
    iconButton("restart", "Restart from the same weights (R)", restart),
    playButton,
    iconButton("step", "One update (right arrow; left goes back)", () => player.step(1)),
    iconButton("epoch", "One epoch (Shift and right arrow)", () => byEpoch(1)),
    speed,
    el("span", { class: "mv-timeline" }, timeline),
    el("span", { class: "mv-clock", title: "An epoch is one pass over the training data" }, epoch, updates),
    editing,
  );

  const arrow = (sign) => (event) => (event.shiftKey || event.target === timeline ? byEpoch(sign) : player.step(sign));
  const keys = {
    " ": toggle,
    arrowright: arrow(1),
    arrowleft: arrow(-1),
    home: () => player.seek(0),
    r: restart,
    n: () => act("reseed"),
    "+": () => bySpeed(1),
    "=": () => bySpeed(1),
    "-": () => bySpeed(-1),
  };
  // After a click the space bar should still pause, not press the same button again.
  let clicked;
  const onPress = (event) => (clicked = event.target.closest?.("button:not([role=dialog] *)"));
  scope.addEventListener("pointerdown", onPress, true);
  const onKey = (event) => {
    const key = event.key?.toLowerCase();
    if (key === "tab") clicked = undefined;
    const ours = event.target === timeline || (key === " " && event.target === clicked);
    const within = (selector) => !ours && event.target.closest?.(selector);
    if (!keys[key] || !player.scene || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (within(TYPING) || (key === " " ? within(USES_SPACE) : key.length > 1 && within(USES_ARROWS))) return;
    event.preventDefault();
    event.stopPropagation(); // the host may have its own use for R
    if (key === " " && clicked) scope === window ? clicked.blur() : scope.focus({ preventScroll: true });
    keys[key](event);
  };
  scope.addEventListener("keydown", onKey, true);

  let shownUpdates = [];
  const showClock = () => {
    const digits =
      Number.isInteger(player.epoch) || (player.playing && player.frameMs < 20 && player.epoch > 20) ? 0 : 2;
    const amount = (value) =>
      value.toLocaleString("en", { minimumFractionDigits: player.playing ? digits : 0, maximumFractionDigits: digits });
    setText(epoch, `epoch ${amount(digits ? player.epoch : Math.floor(player.epoch))}`);
    const { catchingUp, silent } = player;
    const made = shownUpdates[player.view.lane] ?? 0;
    const busy = catchingUp && `computing, ${Math.floor((100 * catchingUp.epoch) / catchingUp.goal)}%`;
    setText(
      updates,
      silent ? `waiting for ${peer}` : busy || `${made.toLocaleString("en")} update${made === 1 ? "" : "s"}`,
    );
    if (!dragging && !player.goal) timeline.value = player.epoch;
  };
  return {
    element,
    setScene(scene) {
      setOptions(speed, scene.speeds);
      editing.hidden = !scene.editable;
    },
    paint(frame) {
      shownUpdates = frame.updates;
      showClock();
    },
    changed() {
      const further = player.canGoOn && `Play on to epoch ${player.scene.furtherStop.toLocaleString("en")} (space)`;
      const label = player.playing ? "Pause (space)" : further || "Play (space)";
      if (playButton.title !== label) {
        Object.assign(playButton, { title: label, ariaLabel: label });
        playButton.querySelector("path").setAttribute("d", ICONS[player.playing ? "pause" : "play"]);
      }
      if (player.speed && speed.value !== player.speed) speed.value = player.speed;
      if (!dragging) timeline.max = player.horizon ?? 1;
      showClock();
    },
    close() {
      scope.removeEventListener("keydown", onKey, true);
      scope.removeEventListener("pointerdown", onPress, true);
    },
  };
}
