// Matches the channel's replies to this view's messages. Other views may share the line.

export class Line {
  constructor(host) {
    Object.assign(this, { host, waiting: new Map(), sent: 0, changing: 0 });
    this.name = Math.random().toString(36).slice(2, 10);
  }

  /** `heard(reply, buffers)` is called before anything else acts on the reply. */
  ask(message, heard, buffers = []) {
    if (this.closed) return;
    const id = `${this.name}-${++this.sent}`;
    this.waiting.set(id, heard);
    this.host.send({ id, ...message }, buffers);
  }

  /** For a message after which the page will be another. */
  change(message, buffers) {
    this.changing += 1;
    this.ask(message, () => (this.changing -= 1), buffers);
  }

  receive(message, buffers) {
    const heard = this.waiting.get(message.answers);
    this.waiting.delete(message.answers);
    const bytes = (each) => new Uint8Array(each.buffer ?? each, each.byteOffset, each.byteLength);
    heard?.(message, buffers.map(bytes));
  }
}
