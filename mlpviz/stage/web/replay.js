// Stands in for the server in an exported page: it answers the stage's requests from a recording.
import mount from "./stage.js";
import { decode } from "./wire.js";

const SPEEDS = { slow: 100, normal: 40, fast: 16 }; // milliseconds a frame

export default async function replay(root, recording) {
  const [{ scene, details, points, ahead }, ...frames] = await decode(
    Uint8Array.from(atob(recording), (c) => c.charCodeAt(0)),
  );
  const stop = frames.at(-1).epoch;
  const lastUpTo = (list, epoch) => list.findLastIndex((entry) => entry.epoch <= epoch);
  ahead.curves.layout.xaxis.range = [0, stop];
  let serial = 0;

  function answer(request, extra) {
    let first = lastUpTo(frames, request.epoch) + (request.seek ? (request.step ?? 0) : 1);
    // A step of a whole epoch may fall short of the next recorded frame.
    if (request.seek && request.epoch > request.shown && frames[first]?.epoch <= request.shown) first += 1;
    first = Math.max(0, Math.min(first, frames.length - 1));
    const chosen = frames.slice(first, first + (request.seek ? 1 : Math.min(request.count, 5)));
    const header = { serial: ++serial, answers: request.id, dark: false, horizon: stop, ms: SPEEDS[request.speed] };
    const latest = details[lastUpTo(details, chosen.at(-1).epoch)];
    const drawn = { ...ahead, ...points[lastUpTo(points, chosen[0].epoch)] };
    return stage.player.receive([{ ...header, details: latest, ahead: drawn, ...extra }, ...chosen]);
  }

  const stage = mount(root, { state: (name, request) => setTimeout(() => answer(request)) });
  stage.update();
  await answer(
    { seek: true, epoch: 0 },
    {
      scene: { ...scene, id: "recording", origin: "recording", stop, speeds: Object.keys(SPEEDS), recorded: true },
      resume: { epoch: 0, playing: true, speed: "normal", lane: 0, head: stop, options: {} },
    },
  );
}
