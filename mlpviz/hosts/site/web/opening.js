// Stands in for the session while Python loads, for as long as the visitor only watches the opening race.

async function unzipped(url) {
  const response = await fetch(url);
  return new Uint8Array(await new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

/** A recorded message of the stage's, made the answer to this request. Its first part is the header: see wire.py. */
function answering(id, recorded) {
  const end = 8 + new DataView(recorded.buffer).getUint32(0, true);
  const header = { ...JSON.parse(new TextDecoder().decode(recorded.subarray(8, end))), answers: id };
  const text = new TextEncoder().encode(JSON.stringify(header));
  const message = new Uint8Array(8 + text.length + recorded.length - end);
  message.set(recorded.subarray(0, 8));
  new DataView(message.buffer).setUint32(0, text.length, true);
  message.set(text, 8);
  message.set(recorded.subarray(end), 8 + text.length);
  return message;
}

export class Opening {
  constructor(folder, dark) {
    Object.assign(this, { folder, theme: dark ? "dark" : "light", played: 0, shown: 0, batches: [] });
    this.fetch(0);
    this.fetch(1);
    this.loaded = unzipped(`${folder}shown`).then((bytes) => (this.news = JSON.parse(new TextDecoder().decode(bytes))));
  }

  /** The epoch of the last frame that has been handed out. */
  get sent() {
    return this.news.ends[Math.max(this.played - 1, 0)];
  }

  fetch(number) {
    this.batches[number] ??= unzipped(`${this.folder}${this.theme}-${number}`);
    this.batches[number].catch(() => {}); // it is reported if its turn comes
    return this.batches[number];
  }

  /** A promise of the reply and its buffers, or nothing if the recording does not hold one. */
  answer({ id, kind, value }) {
    const { page, showing, dots, ends } = this.news;
    if (kind === "show") return Promise.resolve([{ answers: id, page, showing }]);
    if (kind === "thumbnails") return Promise.resolve([{ answers: id, dots }]);
    if (kind !== "answer" || this.played === ends.length) return undefined;
    if (value ? value.seek || value.epoch !== this.sent : this.played) return undefined;
    this.shown = value?.shown ?? 0;
    const batch = this.fetch(this.played++);
    if (this.played < ends.length) this.fetch(this.played);
    return batch.then((recorded) => [{ answers: id, showing }, [answering(value?.id ?? "", recorded)]]);
  }
}
