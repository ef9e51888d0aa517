// Stands in for the server in an exported page: it answers the stage's requests from a recording.
import mount from "./stage.js";
import { decode } from "./wire.js";

const SPEEDS = { slow: 2, normal: 0.8, fast: 0.32 }; // times the recording's own milliseconds a frame

function unpack(recording) {
  const packed = new Blob([Uint8Array.from(atob(recording), (c) => c.charCodeAt(0))]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/** The recorded curves, with one lane's in bold. Every lane has as many traces, in the same order. */
function curvesFor(lane, { ahead, bold, plain, notes }, stop) {
  const { data, layout } = ahead.curves;
  const restyled = data.map((trace, index) => {
    const { opacity, width } = (trace.meta === lane ? bold : plain)[index % bold.length];
    return { ...trace, opacity, line: { ...trace.line, width } };
  });
  return {
    data: restyled,
    layout: { ...layout, annotations: notes[lane], xaxis: { ...layout.xaxis, range: [0, stop] } },
  };
}

export default async function replay(root, recording) {
  const [recorded, ...moments] = await decode(await unpack(recording));
  const { scene, points, ahead } = recorded;
  const frames = moments.map(({ frame }) => frame);
  const stop = frames.at(-1).epoch;
  const lastUpTo = (list, epoch) => list.findLastIndex((entry) => entry.epoch <= epoch);
  // What a moment leaves out of a lane's details stays as it last was.
  moments.forEach(({ lanes }, index) => {
    lanes.forEach((own, lane) => (lanes[lane] = { ...moments[index - 1]?.lanes[lane], ...own }));
  });
  const curves = [];

  function answer(request, extra) {
    let first = lastUpTo(frames, request.epoch) + (request.seek ? (request.step ?? 0) : 1);
    // A step of a whole epoch may fall short of the next recorded frame.
    if (request.seek && request.epoch > request.shown && frames[first]?.epoch <= request.shown) first += 1;
    first = Math.max(0, Math.min(first, frames.length - 1));
    const chosen = frames.slice(first, first + (request.seek ? 1 : Math.min(request.count, 5)));
    const ms = recorded.ms * SPEEDS[request.speed];
    const header = { answers: request.id, dark: false, horizon: stop, ms };
    const { details, lanes } = moments[first + chosen.length - 1];
    const latest = { ...details, ...lanes[request.lane] };
    curves[request.lane] ??= curvesFor(request.lane, recorded, stop);
    const drawn = { ...ahead, ...points[lastUpTo(points, chosen[0].epoch)], curves: curves[request.lane] };
    return stage.player.receive([{ ...header, details: latest, ahead: drawn, ...extra }, ...chosen]);
  }

  const stage = mount(root, { send: (request) => setTimeout(() => answer(request)), busy: () => false });
  stage.update();
  await answer(
    { seek: true, epoch: 0, lane: recorded.lane },
    {
      scene: { ...scene, id: "recording", origin: "recording", stop, speeds: Object.keys(SPEEDS), recorded: true },
      resume: { epoch: 0, playing: true, speed: "normal", lane: recorded.lane, head: stop, options: {} },
    },
  );
}
