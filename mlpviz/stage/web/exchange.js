// One message under way at a time, sent again until it is answered. The next has everything that happened meanwhile.

const RETRY_MS = 2000;
export const OFFLINE = "Waiting for the server. Nothing is lost: it goes on when the server is back.";

export class Exchange {
  /** `message()` gives what to send now; `silent()` hears that no answer is coming for the moment. */
  constructor(host, { message, silent }) {
    Object.assign(this, { host, message, silent, sent: 0, client: Math.random().toString(36).slice(2, 10) });
  }

  get idle() {
    return !this.waitingFor && !this.unsent;
  }

  ask(after = 0) {
    this.unsent = true;
    if (this.waitingFor) return;
    clearTimeout(this.timer);
    if (after) this.timer = setTimeout(() => this.send(), after);
    else this.send();
  }

  send() {
    const busy = this.host.busy();
    this.timer = setTimeout(() => this.send(), busy ? 10 : RETRY_MS);
    if (busy === "offline") this.silent();
    if (busy) return;
    Object.assign(this, { unsent: false, waitingFor: `${this.client}-${++this.sent}` });
    this.host.send({ id: this.waitingFor, ...this.message() });
  }

  /** True if this is the answer that was awaited. */
  answered(id, after = 0) {
    if (!this.waitingFor || (id && id !== this.waitingFor)) return false;
    this.waitingFor = undefined;
    clearTimeout(this.timer);
    // A reply that answers nothing may have taken the place of the one that was awaited.
    if (this.unsent || !id) this.ask(after);
    return Boolean(id);
  }

  close() {
    clearTimeout(this.timer);
  }
}
