// Reads the messages that stage/wire.py writes.

const ARRAYS = { f4: Float32Array, i4: Int32Array, u1: Uint8Array };

const image = (content, { width }) =>
  width ? new ImageData(new Uint8ClampedArray(content.buffer), width) : new Blob([content]);

/** The parts of a message, with arrays as typed arrays and pictures decoded. */
export async function decode(message) {
  const bytes = message instanceof Uint8Array ? message : new Uint8Array(message ?? 0);
  const lengths = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const parts = [];
  const pictures = [];
  const revive = (holder, blobs) => {
    for (const [key, value] of Object.entries(holder)) {
      if (value === null || typeof value !== "object") continue;
      if (!value.$) {
        revive(value, blobs);
        continue;
      }
      const content = new Uint8Array(bytes.subarray(blobs + value.at, blobs + value.at + value.size));
      if (value.$ in ARRAYS) holder[key] = new ARRAYS[value.$](content.buffer);
      else pictures.push(createImageBitmap(image(content, value)).then((picture) => (holder[key] = picture)));
    }
  };
  for (let at = 0; at < bytes.length;) {
    const blobs = at + 8 + lengths.getUint32(at, true);
    const part = JSON.parse(new TextDecoder().decode(bytes.subarray(at + 8, blobs)));
    revive(part, blobs);
    // A whole batch at once would hold up the frame that is due.
    if (parts.push(part) % 8 === 0) await new Promise((done) => setTimeout(done));
    at = blobs + lengths.getUint32(at + 4, true);
  }
  await Promise.all(pictures);
  return parts;
}

/** A function that decodes messages and hands their parts on in the order in which they came. */
export function inOrder(handle) {
  let last = Promise.resolve();
  return (message) => {
    const parts = decode(message);
    last = last.then(async () => handle(await parts)).catch((error) => console.error(error));
  };
}
