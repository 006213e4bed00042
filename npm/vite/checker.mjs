// The one Python process that does the checking. shadertool/cli/vite.py is its other end.
import { execFile, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import environment from "../environment.js";

function failure(reason) {
  const message = `error: the shaders were not checked: ${reason}`;
  return { errors: [{ text: `${message}\n`, message }], remarks: [], summary: "", read: [] };
}

export class Checker {
  #settings; #flags; #logger; #child; #setUp;
  #waiting = [];
  #isClosed = false;

  constructor(settings, flags, logger) {
    this.#settings = settings;
    this.#flags = flags;
    this.#logger = logger;
  }

  /** Never rejects: a request that cannot be answered gets an error as its reply. */
  async ask(request) {
    const obstacle = await this.start();
    if (obstacle) return failure(obstacle);
    if (!this.#child) return failure("shadertool was stopped");
    this.#child.stdin.write(`${JSON.stringify({ ...this.#settings, ...request })}\n`);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  /** Resolves to the reason why it cannot start, if there is one. A process that died is replaced. */
  async start() {
    const obstacle = await (this.#setUp ??= this.#makeEnvironment());
    if (obstacle || this.#child || this.#isClosed) return obstacle;
    const { file, args, env } = environment.commandLine(["vite", ...this.#flags]);
    const child = (this.#child = spawn(file, args, { env, stdio: ["pipe", "pipe", "inherit"], windowsHide: true }));
    createInterface({ input: child.stdout }).on("line", (line) => {
      if (line.startsWith("{")) this.#waiting.shift()?.(JSON.parse(line));
    });
    child.on("error", () => {}); // `close` follows each of these
    child.stdin.on("error", () => {});
    child.on("close", (code, signal) => {
      this.#child = undefined;
      const reply = failure(`shadertool ended with ${signal ?? `exit code ${code}`}`);
      for (const resolve of this.#waiting.splice(0)) resolve(reply);
    });
  }

  close() {
    this.#isClosed = true;
    this.#child?.stdin.end();
  }

  async #makeEnvironment() {
    if (environment.isReady()) return undefined;
    const script = fileURLToPath(new URL("../setup.js", import.meta.url));
    return new Promise((resolve) => {
      const setUp = execFile(process.execPath, [script], { windowsHide: true }, (error, _, log) =>
        resolve(error && (/^error: (.*)/ms.exec(log)?.[1].trim() ?? error.message)),
      );
      createInterface({ input: setUp.stderr }).on("line", (line) => {
        if (line.startsWith("shadertool: ")) this.#logger.info(line);
      });
    });
  }
}
