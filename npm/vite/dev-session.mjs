// Keeps the overlay of each open page, and the terminal, up to date with the checker's findings.
import { setTimeout as sleep } from "node:timers/promises";
import { normalizePath } from "vite";

const SETTLING_MS = 25; // modules arrive in bursts
const UNREPORTED_WRITES_MS = 75; // Vite's watcher drops a write within 50 ms of the last, such as a formatter's
const LONGEST_WAIT_MS = 300; // of a hot update, for its verdict

const identity = (error) => `${error.loc?.file} ${error.message}`;

function overlayOf([first, ...others]) {
  // The overlay makes a link of each place, and leaves out any text after the last one.
  const place = (loc) => (loc ? `\n    at ${loc.file}:${loc.line}:${loc.column}` : "");
  const stack = others.map((each) => each.message.split("\n")[0] + place(each.loc)).join("\n");
  return { plugin: "shadertool", message: first.message, frame: first.frame, loc: first.loc, stack };
}

export class DevSession {
  #server; #checker; #used; #timer; #afterWrites;
  #errors = [];
  #read = new Set(); // the files that those depend on
  #watched = new Set();
  #printed = new Set();
  #held = new Set(); // modules whose update was kept from the pages
  #shown = new WeakMap(); // what each page's overlay has from us
  #inBrowser = new WeakMap(); // the errors that each page has met as it ran
  #changes = 0;
  #changesChecked = 0;
  #isDue = false;
  #isClosed = false;

  constructor(server, checker, used) {
    this.#server = server;
    this.#checker = checker;
    this.#used = used;
    checker.start();
    server.watcher.on("all", () => {
      clearTimeout(this.#afterWrites);
      this.#afterWrites = setTimeout(() => this.#checkSoon(), UNREPORTED_WRITES_MS);
    });
    server.ws.on("connection", () => this.#updateOverlays());
    server.ws.on("shadertool:refusal", (refusal, client) => this.#explain(refusal, client));
  }

  close() {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    clearTimeout(this.#afterWrites);
    this.#checker.close();
  }

  /** The application has changed, so what has been found so far may no longer hold. */
  changed() {
    this.#changes++;
    this.#checkSoon();
  }

  #checkSoon() {
    this.#isDue = true;
    this.#timer ??= setTimeout(async () => {
      this.#isDue = false;
      await this.#checkAll();
      this.#timer = undefined;
      if (this.#isDue && !this.#isClosed) this.#checkSoon();
    }, SETTLING_MS);
  }

  /**
   * The modules that the pages are to update. A save with a new error updates none, so the overlay
   * does not have to wait for a reload, and the last good picture stays behind it.
   */
  async hotUpdate({ file, modules, read }) {
    const hasNewError = this.#read.has(file) && (await this.#showNewErrors(file, read));
    if (modules.length || this.#read.has(file)) this.changed();
    if (hasNewError) {
      modules.forEach((each) => this.#held.add(each));
      return [];
    }
    if (!modules.length) return undefined;
    for (const client of this.#server.ws.clients) {
      this.#shown.delete(client); // Vite takes the overlay away with each update
      if (this.#read.has(file)) this.#inBrowser.delete(client); // a new style sheet mends no shader
    }
    const held = this.#release();
    return held.length ? [...new Set([...modules, ...held])] : undefined;
  }

  async #showNewErrors(file, read) {
    if (this.#server.config.server.hmr?.overlay === false) return false;
    this.changed();
    await read().catch(() => {}); // waits if the editor has only emptied the file so far
    const all = this.#request();
    const asked = this.#checker.ask(all.files.includes(file) ? { files: [file] } : all);
    const reply = await Promise.race([asked, sleep(LONGEST_WAIT_MS)]);
    const known = new Set(this.#errors.map(identity));
    if (!reply?.errors.some((each) => each.loc && !known.has(identity(each)))) return false;
    this.#errors = reply.errors;
    this.#send();
    return true;
  }

  #request() {
    const { environments, config } = this.#server;
    const graph = environments ? environments.client.moduleGraph : this.#server.moduleGraph;
    return { files: this.#used.inGraph(graph), folders: [config.publicDir].filter(Boolean) };
  }

  async #checkAll() {
    const changes = this.#changes;
    const reply = await this.#checker.ask(this.#request());
    if (this.#isClosed) return;
    this.#read = new Set(reply.read.map(normalizePath));
    this.#watchOutsideRoot();
    if (changes !== this.#changes) return;
    this.#changesChecked = changes;
    this.#errors = reply.errors;
    this.#print(reply);
    this.#send();
    if (!reply.errors.length) for (const module of this.#release()) this.#server.reloadModule(module);
  }

  #release() {
    const held = [...this.#held];
    this.#held.clear();
    return held;
  }

  #watchOutsideRoot() {
    const { watcher, config } = this.#server;
    const isOutside = (file) => !file.startsWith(`${config.root}/`) && !file.includes("/node_modules/");
    for (const file of [...this.#read].filter(isOutside)) {
      if (!this.#watched.has(file)) watcher.add(file);
      this.#watched.add(file);
    }
  }

  #print({ errors, remarks, summary }) {
    const { logger } = this.#server.config;
    const texts = [...errors.map((each) => each.text), ...remarks];
    const isSame = texts.length === this.#printed.size && texts.every((text) => this.#printed.has(text));
    texts.forEach((text, at) => this.#printed.has(text) || logger[at < errors.length ? "error" : "warn"](text));
    if (!isSame && summary) logger.info(`shadertool: ${summary}`, { timestamp: true });
    this.#printed = new Set(texts);
  }

  async #explain(refusal, client) {
    const { errors } = await this.#checker.ask({ ...this.#request(), refusal });
    const known = this.#inBrowser.get(client) ?? [];
    const fresh = errors.filter((error) => !known.some((each) => each.text === error.text));
    this.#inBrowser.set(client, [...known, ...fresh]);
    if (!this.#errors.length) fresh.forEach((each) => this.#server.config.logger.error(each.text));
    this.#updateOverlays();
  }

  /** If what we know is out of date, the check that is due calls this again. */
  #updateOverlays() {
    if (this.#changesChecked === this.#changes) this.#send();
  }

  #send() {
    for (const client of this.#server.ws.clients) {
      const errors = this.#errors.length ? this.#errors : (this.#inBrowser.get(client) ?? []);
      const err = errors.length ? overlayOf(errors) : undefined;
      if (JSON.stringify(err) === this.#shown.get(client)) continue;
      this.#shown.set(client, JSON.stringify(err));
      client.send(err ? { type: "error", err } : { type: "update", updates: [] });
    }
  }
}
