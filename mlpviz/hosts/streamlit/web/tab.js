// Ties this browser tab to its session: tells the server who is there and where they go, and keeps what it is sent.

const RETRY_MS = 2000;
const FIRST_FRAMES_MS = 700;
const SETTLING_MS = 1000;

/** The tab's own storage. A browser may deny it to a frame, and the page then works until it is reloaded. */
function stored(key, value) {
  try {
    return value === undefined ? sessionStorage.getItem(key) : sessionStorage.setItem(key, value);
  } catch {
    return null;
  }
}

const randomName = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16)).join("");

export class Tab {
  constructor(places, page) {
    Object.assign(this, { places, page, views: new Set(), said: 0, heard: 0, seen: 0, holds: 0 });
    const embedding = [...new URLSearchParams(location.search)].filter(([name]) => name.startsWith("embed"));
    this.embedding = `${new URLSearchParams(embedding)}`;
    // Frames in one page share its storage.
    this.prefix = `mlpviz ${this.embedding ? location.href : places.root.pathname} `;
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
    this.history = page.takeHistory(() => this.say({ moved: true, page: null }));
    page.onConnectionChange((connected) => {
      this.navigation?.remark(connected ? "" : "No connection to the server. Trying again…");
      if (connected) this.say({});
    });
    this.news = { moved: true };
  }

  kept = (name) => stored(this.prefix + name);
  keep = (name, value) => stored(this.prefix + name, value);

  /** While the server has yet to hear of a move, what it sends is of the page before. */
  get isBehind() {
    return this.heard < this.said && this.urgent;
  }

  async mount(entry) {
    this.entry = entry;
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

  say(news, after = 0) {
    Object.assign(this, { news: { ...this.news, ...news }, said: this.said + 1, urgent: !after });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send(), after);
  }

  send() {
    this.timer = setTimeout(() => this.send(), RETRY_MS);
    if (!this.page.isConnected()) return;
    const { name, parent, said, memo } = this;
    const link = location.href.slice(`${this.places.root}`.length);
    const visit = { number: said, name, parent, link, entry: history.state?.mlpviz, ...memo, ...this.news };
    this.entry.component.setTriggerValue("visit", visit);
  }

  receive(envelope) {
    if (envelope.connection !== this.connection) {
      const first = !this.connection;
      Object.assign(this, { connection: envelope.connection, seen: 0 });
      // A first visit is already being shown, and its frames matter more than its name.
      if (!envelope.heard) this.say({}, first && envelope.page && !this.memo.made ? FIRST_FRAMES_MS : 0);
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
    this.write(envelope);
  }

  /** Browsers limit how often the history may change, so a drag along the timeline writes only now and then. */
  write({ link, entry }) {
    const address = new URL(link, this.places.root);
    if (this.embedding) address.search += (address.search && "&") + this.embedding;
    const before = history.state?.mlpviz;
    const write = (how) => {
      this.history[how]({ mlpviz: entry }, "", address);
      [this.writtenAt, this.unwritten] = [performance.now(), undefined];
    };
    clearTimeout(this.writer);
    if (before && before.name !== entry.name && !this.embedding) {
      this.unwritten?.();
      write("push");
    } else if (location.href !== address.href || JSON.stringify(before) !== JSON.stringify(entry)) {
      this.unwritten = () => history.state?.mlpviz?.name === before?.name && write("replace");
      this.writer = setTimeout(this.unwritten, (this.writtenAt ?? -Infinity) + 120 - performance.now());
    } else this.unwritten = undefined;
  }
}
