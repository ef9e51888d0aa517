// Ties this browser tab to its session: tells the server who is there and where they go, and keeps what it is sent.

const RETRY_MS = 2000;
const SETTLING_MS = 1000;

const randomName = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16)).join("");

export class Tab {
  constructor(places, page, Address) {
    Object.assign(this, { places, page, views: new Set(), said: 0, heard: 0, seen: 0, holds: 0 });
    const writers = page.takeHistory(() => this.say({ moved: true, page: null }));
    this.address = new Address(places.root, writers);
    ({ kept: this.kept, keep: this.keep } = this.address);
    this.memo = { made: this.kept("made"), moments: this.kept("moments") };
    // A duplicated tab starts with a copy of the storage, in which the first is still open.
    const copied = this.kept("open") === "yes";
    [this.name, this.parent] = copied ? [randomName(), this.kept("name")] : [this.kept("name") ?? randomName()];
    this.keep("name", this.name);
    this.keep("open", "yes");
    addEventListener("pagehide", () => this.keep("open", "no"));
    addEventListener("pageshow", () => this.keep("open", "yes"));
    // Tells the server that a new connection from this browser is worth waiting for. It identifies no one.
    document.cookie = `mlpviz=seen; path=${places.root.pathname}; SameSite=Lax`;
    page.onConnectionChange((connected) => {
      this.navigation?.remark(connected ? "" : "No connection to the server. Trying again…");
      if (connected) this.say({});
    });
    this.news = { moved: true };
  }

  /** While the server has yet to hear of a move, what it sends is of the page before. */
  get isBehind() {
    return this.heard < this.said;
  }

  async mount(entry) {
    this.entry = entry;
    if (this.isBehind) this.say({}); // another module arrived first, and what it set off had no way out
    const { navigation } = await import(`${this.places.stage}navigation.js`);
    this.navigation = navigation(entry.root, (page) => this.go(page));
    this.navigation.show(this.shown, this.places.root);
  }

  /** A pause or a stroke that is still on its way belongs to the page that is being left. */
  async go(page) {
    let until = performance.now() + SETTLING_MS;
    while ([...this.views].some((view) => view.unsent()) && performance.now() < until) {
      await new Promise((done) => setTimeout(done, 20));
      if (!this.page.isConnected() || this.isBehind) until = performance.now() + SETTLING_MS;
    }
    this.say({ page });
  }

  say(news) {
    Object.assign(this, { news: { ...this.news, ...news }, said: this.said + 1 });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send());
  }

  send() {
    this.timer = setTimeout(() => this.send(), RETRY_MS);
    if (!this.entry || !this.page.isConnected()) return;
    const { name, parent, said, memo } = this;
    const { link, entry } = this.address;
    const visit = { number: said, name, parent, link, entry, ...memo, ...this.news };
    // A run that is cut short drops the state that no message brings back, and the visit could then not be read.
    this.entry.component.setStateValue("here", true);
    this.entry.component.setTriggerValue("visit", visit);
  }

  receive(envelope) {
    if (envelope.connection !== this.connection) {
      Object.assign(this, { connection: envelope.connection, seen: 0 });
      if (!envelope.heard) this.say({});
    }
    const latest = envelope.number > this.seen && envelope.page;
    this.shown = { pages: envelope.pages ?? this.shown?.pages, page: latest || this.shown?.page };
    this.navigation?.show(this.shown, this.places.root);
    if (!latest) return;
    this.seen = envelope.number;
    this.heard = envelope.heard;
    if (this.heard < this.said) return;
    clearTimeout(this.timer);
    this.news = {};
    for (const name of ["made", "moments"]) {
      if (name in envelope && envelope[name] !== this.memo[name]) this.keep(name, (this.memo[name] = envelope[name]));
    }
    if ("made" in envelope) this.holds = envelope.version;
    this.address.write(envelope);
  }
}
