// Plays frames at an even pace, and asks for more before they run out. It never computes one.

const BATCH_MS = 450; // of play, asked for at a time
const FRAME_MS = 1000 / 60;
const MOST_FRAMES = 60;
const RETRY_MS = 3000;

export class Player {
  /** `host` has send() and busy(); `listener` has scene(), frame(), details(), ahead() and changed(). */
  constructor(host, listener) {
    Object.assign(this, { host, listener });
    this.client = Math.random().toString(36).slice(2, 10);
    this.view = { lane: 0, dark: false, options: {} };
    this.queue = [];
    this.actions = [];
    this.asked = this.acted = this.epoch = this.head = this.due = this.roundTrip = 0;
    this.frameMs = FRAME_MS;
    this.since = performance.now();
    this.playing = this.silent = false;
  }

  get finished() {
    return this.epoch >= this.scene?.stop;
  }

  get canGoOn() {
    return this.finished && this.scene.editable && this.scene.furtherStop > this.scene.stop;
  }

  /** Whether the session has yet to hear of something that the viewer did. */
  get unsent() {
    return this.actions.length > 0 || Boolean(this.goal && this.goal !== this.pending?.goal);
  }

  play() {
    this.playing = true;
    if (this.canGoOn) this.act({ kind: "extend" });
    else if (this.finished) this.seek(0);
    else if (this.scene?.idle) this.refresh();
    this.count = 0;
    this.listener.changed();
  }

  /** What is on screen stays; the buffer is dropped and the same moment is asked for again, sharper. */
  pause() {
    this.playing = false;
    this.refresh();
  }

  seek(epoch, { step = 0, dragging = false } = {}) {
    this.goal = { epoch: Math.max(0, Math.min(epoch, this.scene?.stop ?? 0)), step, dragging };
    this.queue = [];
    this.count = 0;
    // Seeks wait for each other, so that dragging shows frames. Frames for playing are no longer wanted.
    if (!this.pending?.seek) this.pending = undefined;
    this.listener.changed();
    this.pump();
  }

  step(updates) {
    this.playing = false;
    const waiting = this.goal && this.goal !== this.pending?.goal;
    if (waiting || !this.pending?.seek) {
      const step = Math.max(-100, Math.min(100, updates + (waiting ? this.goal.step : 0)));
      this.seek(waiting ? this.goal.epoch : this.epoch, { step });
    } else this.laterSteps = Math.max(-100, Math.min(100, (this.laterSteps ?? 0) + updates));
  }

  refresh() {
    if (this.scene) this.seek(this.goal?.epoch ?? this.epoch, this.goal);
  }

  setSpeed(speed) {
    this.speed = speed;
    if (this.playing) this.refresh();
    this.listener.changed();
  }

  act(action) {
    this.actions.push({ epoch: this.epoch, ...action, number: ++this.acted });
    this.refresh();
  }

  /** Called for every screen refresh; a hidden tab gets none, and so asks for nothing. */
  tick(now) {
    if (this.playing && this.queue.length && now >= this.due - 4) {
      const entry = this.queue.shift();
      this.show(entry);
      // When frames come slower than they play, spread those in hand over the wait for the next.
      const wait = this.pending ? this.pending.at + 1.15 * this.roundTrip - now : this.roundTrip;
      const spread = Math.min(wait / (this.queue.length + 1), 500);
      this.due = Math.max(this.due, now - FRAME_MS) + Math.max(entry.ms, spread);
    }
    this.pump(now);
  }

  show({ frame, details, ahead }) {
    this.epoch = frame.epoch;
    this.head = Math.max(this.head, frame.epoch);
    if (ahead) this.listener.ahead(ahead);
    this.listener.frame(frame);
    if (details) this.listener.details(details);
    if (this.finished && this.playing && !this.goal) this.pause();
  }

  pump(now = performance.now()) {
    const busy = this.host.busy(Boolean(this.goal) && !this.pending);
    const overdue = this.pending && now - this.pending.at > Math.max(RETRY_MS, 3 * this.roundTrip);
    const silent = busy === "offline" || overdue || (this.silent && this.pending);
    if (Boolean(silent) !== this.silent) {
      this.silent = Boolean(silent);
      this.listener.changed();
    }
    if (busy === "offline") this.pending = undefined;
    if (this.building || busy || (this.pending && !overdue)) return;
    const last = this.queue.at(-1)?.frame.epoch ?? this.epoch;
    const low = this.queue.length * this.frameMs < Math.max(250, 1.5 * this.roundTrip + 100);
    if (this.goal || this.lost || (!this.scene && now > this.since + RETRY_MS))
      this.send({ seek: true, ...this.goal }, now);
    else if (this.playing && !this.scene.idle && low && last < this.scene.stop) {
      // The first batches are short, so that motion starts at once. In a long queue a short one comes no sooner.
      const wanted = Math.ceil(Math.max(BATCH_MS, 1.5 * this.roundTrip) / this.frameMs);
      this.count = Math.min(wanted, MOST_FRAMES, this.roundTrip > BATCH_MS ? Infinity : 2 * this.count || 8);
      this.send({ seek: false, epoch: last, count: this.count }, now);
    }
  }

  send(wanted, now) {
    const id = `${this.client}-${++this.asked}`;
    const { client, playing, speed, head, view, scene } = this;
    const actions = this.actions.slice(0, 200);
    this.pending = { id, at: now, seek: wanted.seek, goal: this.goal };
    const held = { scene: scene?.id ?? "", origin: scene?.origin ?? "", shown: this.epoch };
    this.host.send({ id, client, playing, speed, head, actions, ...held, ...view, ...wanted });
  }

  async receive([header, ...frames]) {
    const fresh = header.resume && header.scene.origin !== this.scene?.origin;
    const answered = header.answers === this.pending?.id ? this.pending : undefined;
    if (fresh) this.resume(header.resume);
    if (header.scene && (this.scene || fresh) && header.scene.id !== this.scene?.id) {
      this.scene = header.scene;
      this.building = true;
      await this.listener.scene(header.scene).finally(() => (this.building = false));
      // This may have taken the place of the reply that was awaited.
      if (!fresh && !answered) this.pending = undefined;
      if (!fresh && !answered && !this.playing) this.refresh();
    }
    this.lost = !this.scene; // mounted onto the middle of an exchange
    if (this.lost || !(fresh || answered)) return;
    if (answered?.id === this.pending?.id) this.pending = undefined;
    this.silent = false;
    this.actions = this.actions.filter((action) => action.number > header.acknowledged);
    this.catchingUp = header.catchingUp;
    this.horizon = header.horizon ?? this.horizon;
    if (frames.length && (fresh || answered.seek)) this.arrive(header, frames[0], fresh ? this.goal : answered.goal);
    else if (frames.length && !this.goal) this.enqueue(header, frames, answered);
    this.listener.changed();
    if (!document.hidden) this.pump();
  }

  resume({ epoch, playing, speed, lane, head, options }) {
    const still = !this.scene && matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.stayPaused = still || (this.stayPaused && !this.playing);
    Object.assign(this, { epoch, head, speed, playing: playing && !this.stayPaused, queue: [], count: 0 });
    this.actions = this.actions.filter((action) => action.lasting);
    Object.assign(this.view, { lane, options });
    this.goal = { epoch, step: 0, dragging: false };
    this.pending = undefined;
  }

  arrive({ details, ahead, dark }, frame, goal) {
    if (goal === this.goal) this.goal = undefined;
    this.show({ frame, details, ahead });
    if (this.laterSteps) this.step(this.laterSteps);
    this.laterSteps = 0;
    const stale = dark !== this.view.dark || this.actions.length || (details?.pending && !this.playing);
    if (!this.goal && (stale || (this.stayPaused && !this.asked))) this.refresh();
  }

  enqueue({ ms, details, ahead }, frames, request) {
    this.roundTrip += 0.5 * (performance.now() - request.at - this.roundTrip);
    this.frameMs = Math.max(ms, FRAME_MS);
    const entries = frames.map((frame) => ({ frame, ms: this.frameMs }));
    entries[0].ahead = ahead;
    entries.at(-1).details = details;
    this.queue.push(...entries);
  }
}
