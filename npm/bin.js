#!/usr/bin/env node
// `npx shadertool`. This is CommonJS, which Node starts sooner than a module.
const { ENDING_SIGNALS, IS_WINDOWS, commandLine, endLike, isReady } = require("./environment.js");

// Ctrl-C reaches Python by itself. A second one, from us, would interrupt its tidying up.
const CTRL_C_GRACE_MS = 250;

function run() {
  const { file, args, env } = commandLine(process.argv.slice(2));
  // From Node 22.15, Python can take this process over.
  if (process.execve && !IS_WINDOWS && !process.versions.electron) {
    process.removeAllListeners("warning");
    process.execve(file, [file, ...args], env);
  }
  // Under an editor there is no console, and Windows would open one.
  const options = { stdio: "inherit", env, windowsHide: Boolean(process.versions.electron) };
  const child = require("node:child_process").spawn(file, args, options);
  for (const signal of ENDING_SIGNALS) {
    process.on(signal, () => {
      // On Windows each of these goes to the whole console, and `kill` would allow no tidying up.
      if (!IS_WINDOWS) setTimeout(() => child.kill(signal), signal === "SIGINT" ? CTRL_C_GRACE_MS : 0);
    });
  }
  child.on("error", (error) => {
    console.error(`error: ${file} could not be started: ${error.message}`);
    process.exit(2);
  });
  child.on("exit", endLike);
}

if (isReady()) run();
else require("./setup.js").setUpOrExit().then(run);
