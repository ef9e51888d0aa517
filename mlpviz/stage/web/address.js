// A tab's address, its history and its own storage, for a host that has the page to itself.

/** A browser may deny storage to a frame, and the page then works until it is reloaded. */
function stored(key, value) {
  try {
    return value === undefined ? sessionStorage.getItem(key) : sessionStorage.setItem(key, value);
  } catch {
    return null;
  }
}

export class Address {
  /** `writers` has push() and replace(), for a host that has taken the history's own away. */
  constructor(root, writers = { push: history.pushState.bind(history), replace: history.replaceState.bind(history) }) {
    const embedding = [...new URLSearchParams(location.search)].filter(([name]) => name.startsWith("embed"));
    Object.assign(this, { root, writers, embedding: `${new URLSearchParams(embedding)}` });
    // Frames in one page share its storage.
    this.prefix = `mlpviz ${this.embedding ? location.href : root.pathname} `;
  }

  kept = (name) => stored(this.prefix + name);
  keep = (name, value) => stored(this.prefix + name, value);

  get link() {
    return location.href.slice(`${this.root}`.length);
  }

  /** What the session gave to be stored with this address, if the viewer has been here. */
  get entry() {
    return history.state?.mlpviz;
  }

  /** Browsers limit how often the history may change, so a drag along the timeline writes only now and then. */
  write({ link, entry }) {
    const address = new URL(link, this.root);
    if (this.embedding) address.search += (address.search && "&") + this.embedding;
    const before = this.entry;
    const write = (how) => {
      this.writers[how]({ mlpviz: entry }, "", address);
      [this.writtenAt, this.unwritten] = [performance.now(), undefined];
    };
    clearTimeout(this.writer);
    if (before && before.name !== entry.name && !this.embedding) {
      this.unwritten?.();
      write("push");
    } else if (location.href !== address.href || JSON.stringify(before) !== JSON.stringify(entry)) {
      this.unwritten = () => this.entry?.name === before?.name && write("replace");
      this.writer = setTimeout(this.unwritten, (this.writtenAt ?? -Infinity) + 120 - performance.now());
    } else this.unwritten = undefined;
  }
}
