// A stage: the transport bar, a player, and the board that paints its frames.
import { useAssets } from "./chart.js";
import { el, theme } from "./dom.js";
import { Player } from "./player.js";
import { transport } from "./transport.js";
import { inOrder } from "./wire.js";

/**
 * The host's `send(message)` goes to `Session.answer`, whose reply it gives to `update`. `busy(overtaking)` is true
 * while it cannot send, and "offline" while it has no connection; `overtaking` says that the reply to the last message
 * is no longer wanted. `assetUrl(name)` finds plotly.js. Where the page is not the stage's alone, `scope` is the
 * element within which keys are meant for it. `peer` names what a slow reply is awaited from, if that is no server.
 */
export default function mount(root, host) {
  useAssets(host.assetUrl);
  const scope = host.scope ?? window;
  const area = el("div", { class: "mv-board" });
  let board;
  let boardName;
  let painted = 0;
  let lastFrame;

  const player = new Player(host, {
    async scene(scene) {
      bar.setScene(scene);
      if (scene.board !== boardName) {
        const module = await import(`./boards/${scene.board}.js`);
        board?.close?.();
        area.replaceChildren();
        // Frames in hand were made for the board before.
        if (boardName) player.refresh();
        [board, boardName] = [await module.default(area, stage), scene.board];
      }
      board.setScene(scene);
    },
    frame(frame) {
      board.paint(frame);
      bar.paint(frame);
      const moment = `${player.scene.id} ${frame.epoch}`;
      if (moment !== lastFrame) root.dataset.painted = ++painted;
      lastFrame = moment;
      Object.assign(root.dataset, { epoch: frame.epoch, origin: player.scene.origin });
    },
    details: (details) => board.setDetails?.(details),
    ahead: (ahead) => board.setAhead?.(ahead),
    changed() {
      bar.changed();
      Object.assign(root.dataset, { playing: player.playing, waiting: Boolean(player.goal) });
    },
  });
  const stage = {
    view: player.view,
    player,
    setView(change) {
      Object.assign(player.view, change);
      player.refresh();
    },
    setOptions: (change) => stage.setView({ options: { ...player.view.options, ...change } }),
    seek: (epoch) => player.seek(epoch),
    act: (action) => player.act(action),
  };
  const bar = transport(player, scope, host.peer);
  Object.assign(root.dataset, { testid: "stage", epoch: 0, painted: 0 });
  root.classList.add("mv-stage");
  root.append(bar.element, area);

  let request = requestAnimationFrame(function tick(now) {
    request = requestAnimationFrame(tick);
    player.tick(now);
  });
  const refresh = () => player.refresh();
  scope.addEventListener("mlpviz:refresh", refresh);
  const receive = inOrder((parts) => root.isConnected && player.receive(parts));
  return {
    player,
    update(message) {
      stage.colours = theme(root);
      root.dataset.dark = stage.colours.dark;
      if (stage.colours.dark !== player.view.dark) {
        player.view.dark = stage.colours.dark;
        player.refresh();
      }
      if (message) receive(message);
    },
    unsent: () => player.unsent,
    close() {
      cancelAnimationFrame(request);
      scope.removeEventListener("mlpviz:refresh", refresh);
      bar.close();
      board?.close?.();
    },
  };
}
