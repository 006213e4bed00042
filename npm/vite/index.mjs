// The Vite plugin. It only looks at modules: all the checking is done in Python.
import fs from "node:fs";
import path from "node:path";
import { Checker } from "./checker.mjs";
import { DevSession } from "./dev-session.mjs";
import { UsedFiles } from "./used-files.mjs";

const PAGE_SCRIPT = "@shadertool/page.js";
const OPTIONS = ["config", "baseline"];

/** A hook that sees each of the project's modules before any plugin can fail on it, and returns nothing. */
const observing = (see) => ({
  order: "pre",
  filter: { id: { exclude: /[\\/]node_modules[\\/]/ } },
  handler: (code, id) => void see(id, code),
});

export default function shadertool(options = {}) {
  const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (unknown) {
    throw new Error(`shadertool has no option \`${unknown}\`: it takes ${OPTIONS.join(" and ")}; the rest is set in shadertool.toml`);
  }
  const used = new UsedFiles();
  const sessions = []; // on a restart, the new server is made before the old one is closed
  let config;

  function newChecker(flags) {
    const paths = Object.entries(options).map(([key, file]) => [key, file && path.resolve(config.root, file)]);
    return new Checker({ root: config.root, ...Object.fromEntries(paths) }, flags, config.logger);
  }

  async function checkBuild(context) {
    const checker = newChecker([]);
    const request = { files: used.among(context.getModuleIds()), folders: [config.publicDir].filter(Boolean) };
    const { errors, remarks, summary } = await checker.ask(request);
    checker.close();
    remarks.forEach((text) => config.logger.warn(text));
    if (errors.length) {
      const message = ["", ...errors.map((each) => each.text), summary].join("\n");
      context.error(Object.assign(new Error(message), { stack: "" })); // our own calls would only distract
    }
    config.logger.info(`shadertool: ${summary}`);
  }

  return {
    name: "shadertool",
    enforce: "pre",
    apply: () => !process.env.VITEST,

    // A worker is bundled by itself, with plugins of its own.
    config: (_, { command }) => {
      const plugins = () => [{ name: "shadertool:worker", transform: observing((id, code) => used.addEntry(id, code)) }];
      return command === "build" ? { worker: { plugins } } : undefined;
    },

    configResolved(resolved) {
      config = resolved;
    },

    configureServer(server) {
      sessions.push(new DevSession(server, newChecker(["--warm-up"]), used));
      server.middlewares.use((request, response, next) => {
        if (!request.url.endsWith(`/${PAGE_SCRIPT}`)) return next();
        response.setHeader("Content-Type", "text/javascript");
        response.end(fs.readFileSync(new URL("page.js", import.meta.url)));
      });
    },

    transform: observing((id, code) => used.addModule(id, code) && sessions.at(-1)?.changed()),

    transformIndexHtml(html, { filename, server }) {
      if (!server) return undefined;
      used.addEntry(filename, html);
      sessions.at(-1)?.changed();
      return [{ tag: "script", attrs: { src: config.base + PAGE_SCRIPT }, injectTo: "head-prepend" }];
    },

    handleHotUpdate: (update) => sessions.at(-1)?.hotUpdate(update),

    // In a build, this comes before the last output is removed. The dev server calls it as it closes.
    async buildEnd(error) {
      if (config.command === "serve") sessions.shift()?.close();
      else if (!error) await checkBuild(this);
    },
  };
}
