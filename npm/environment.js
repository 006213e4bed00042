// Where the private Python environment is, and how shadertool is run in it.
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const manifest = require("./python/manifest.json");

const IS_WINDOWS = process.platform === "win32";
const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", IS_WINDOWS ? "SIGBREAK" : "SIGQUIT"];
// In the user's cache, so that projects share it and `npm ci` does not remove it.
const CACHE = process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache");
const FOLDER = path.resolve(CACHE, "shadertool", "npm", `${manifest.id}-${process.platform}-${process.arch}`);

function pythonIn(folder) {
  return path.join(folder, IS_WINDOWS ? "Scripts/python.exe" : "bin/python");
}

/** The Python that the environment leads to today. Throws if that has been removed. */
function basePythonOf(folder) {
  if (!IS_WINDOWS) return fs.realpathSync.native(pythonIn(folder));
  const home = /^home *= *(.*)/m.exec(fs.readFileSync(path.join(folder, "pyvenv.cfg"), "utf8"))[1];
  return fs.realpathSync.native(path.join(home, "python.exe"));
}

function recordBasePython(folder) {
  fs.writeFileSync(path.join(folder, "base-python"), basePythonOf(folder));
}

/** False too if the Python that it was made with has since been removed or replaced. */
function isReady() {
  try {
    return fs.readFileSync(path.join(FOLDER, "base-python"), "utf8") === basePythonOf(FOLDER);
  } catch {
    return false;
  }
}

function commandLine(args) {
  const installer = JSON.stringify([process.execPath, path.join(__dirname, "setup.js")]);
  return {
    file: pythonIn(FOLDER),
    // -I keeps the project's own .py files, and PYTHONPATH, from being imported.
    args: ["-I", "-m", "shadertool", ...args],
    env: { ...process.env, SHADERTOOL_EXTRA_INSTALLER: installer },
  };
}

/** Ends this process with the exit code, or by the signal. */
function endLike(code, signal) {
  if (signal && !IS_WINDOWS) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exit(code ?? 128 + os.constants.signals[signal]);
}

module.exports = {
  ENDING_SIGNALS, FOLDER, IS_WINDOWS, commandLine, endLike, isReady, manifest, pythonIn, recordBasePython,
};
