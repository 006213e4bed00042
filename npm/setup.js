// Makes the private Python environment. `node setup.js EXTRA` adds an extra to it.
//
// Each is built in a folder of its own, and renamed into place when it is whole. So there is no lock:
// of two that run at once, the second to finish throws its copy away.
const { spawn, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const {
  ENDING_SIGNALS, FOLDER, IS_WINDOWS, endLike, isReady, manifest, pythonIn, recordBasePython,
} = require("./environment.js");

const NO_PYTHON = "shadertool needs uv (https://docs.astral.sh/uv/), or Python 3.11 or later: install either one";
const PRINT_PYTHON = "import json, sys; sys.version_info >= (3, 11) and print(json.dumps(sys.executable))";
const COMPILE = "import compileall, click, shadertool; compileall.compile_dir(shadertool.__path__[0], quiet=1)";
const PARTIAL = `partial-${os.hostname().replace(/\W/g, "_")}-`;
const LOG_LINES = 15;

let running; // the installer's process
let interruption; // the signal that is to end this run
let lastLine = ""; // of what the installer printed

function findPython() {
  const versions = Array.from({ length: 10 }, (_, minor) => [`python3.${11 + minor}`]);
  // On a Mac with no developer tools, `python3` opens a dialog. So it is not tried first.
  const candidates = IS_WINDOWS ? [["py", "-3"], ["python"], ["python3"]] : [...versions, ["python3"], ["python"]];
  for (const [file, ...args] of candidates) {
    const { status, stdout } = spawnSync(file, [...args, "-I", "-c", PRINT_PYTHON], { encoding: "utf8", windowsHide: true });
    if (status === 0 && stdout.trim()) return JSON.parse(stdout.trim().split("\n").at(-1));
  }
}

/** Standard input is left for the command itself, and standard output too. */
function run(file, args) {
  return new Promise((resolve, reject) => {
    if (interruption) return reject(new Error("interrupted"));
    const options = { cwd: path.dirname(FOLDER), stdio: ["ignore", "pipe", "pipe"], windowsHide: true };
    let log = "";
    running = spawn(file, args, options);
    for (const stream of [running.stdout, running.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        log += text;
        lastLine = text.trim().split(/[\r\n]/).at(-1).trim() || lastLine;
      });
    }
    running.on("error", reject);
    running.on("exit", () => interruption && reject(new Error("interrupted")));
    running.on("close", (code) => {
      const tail = log.trim().split(/\r?\n/).slice(-LOG_LINES).join("\n");
      if (code === 0) resolve();
      else reject(new Error(`${path.basename(file)} could not install shadertool's libraries:\n${tail}`));
    });
  });
}

const uv = {
  create: (folder) => run("uv", ["venv", "--no-project", "--python", ">=3.11", folder]),
  install: (python, args) => run("uv", ["pip", "install", "--python", python, ...args]),
};

const pip = {
  create: (folder, python) => run(python, ["-I", "-m", "venv", "--without-pip", folder]),
  install: (python, args) =>
    run(python, [
      "-I", "-X", "utf8", path.join(__dirname, "python", manifest.pip, "pip"), "install", "--no-user", "--no-compile",
      "--no-input", "--prefer-binary", "--disable-pip-version-check", "--no-warn-script-location", ...args,
    ]),
};

/** pip also gets a turn if uv fails, since a company's mirror may be set up for pip alone. */
async function withUvOrPip(work, folder, getPython) {
  let failure = new Error(NO_PYTHON);
  if (spawnSync("uv", ["--version"], { windowsHide: true }).status === 0) {
    try {
      return await work(uv);
    } catch (error) {
      failure = error;
      remove(folder);
    }
  }
  const python = !interruption && getPython();
  if (!python) throw failure;
  return work(pip, python);
}

function remove(folder) {
  fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

/** Removes what a run that was killed outright left behind. */
function removeAbandoned() {
  for (const name of fs.readdirSync(path.dirname(FOLDER)).filter((each) => each.startsWith(PARTIAL))) {
    const pid = Number(name.slice(PARTIAL.length));
    try {
      process.kill(pid, 0); // only asks whether it lives
    } catch (error) {
      if (error.code === "ESRCH") remove(path.join(path.dirname(FOLDER), name));
    }
  }
}

/** Returns the function that ends the display. */
function showProgress(label) {
  const started = Date.now();
  fs.writeSync(2, `shadertool: ${label}\n`);
  if (!require("node:tty").isatty(2) || process.env.TERM === "dumb") return () => {};
  const timer = setInterval(() => {
    const line = `[${Math.round((Date.now() - started) / 1000)} s] ${lastLine.replace(/\p{Cc}/gu, " ")}`;
    process.stderr.write(`\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}`);
  }, 100);
  return () => {
    clearInterval(timer);
    process.stderr.write("\r\x1b[K");
  };
}

async function moveIntoPlace(partial, target) {
  for (let attempt = 1; !fs.existsSync(target); attempt++) {
    try {
      fs.renameSync(partial, target);
    } catch (error) {
      // Another run has just won, or a virus scanner on Windows still has a file open.
      if (attempt === 50) throw error;
      await new Promise((resolve) => setTimeout(resolve, 200));
    }
  }
}

async function build(target, label, work, getPython) {
  const partial = path.join(path.dirname(FOLDER), PARTIAL + process.pid);
  fs.mkdirSync(path.dirname(FOLDER), { recursive: true });
  removeAbandoned();
  remove(partial);
  if (target === FOLDER && fs.existsSync(FOLDER) && !isReady()) remove(FOLDER);
  let endProgress = () => {};
  try {
    const attempt = (installer, python) => {
      endProgress();
      endProgress = showProgress(`${label}, with ${installer === uv ? "uv" : "pip"}; this is done once`);
      return work(partial, installer, python);
    };
    await withUvOrPip(attempt, partial, getPython);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    await moveIntoPlace(partial, target);
  } finally {
    endProgress();
    remove(partial);
  }
}

function makeEnvironment() {
  const work = async (folder, installer, python) => {
    await installer.create(folder, python);
    await installer.install(pythonIn(folder), [path.join(__dirname, "python", manifest.wheel)]);
    lastLine = "Compiling";
    await run(pythonIn(folder), ["-I", "-c", COMPILE]);
    recordBasePython(folder);
  };
  return build(FOLDER, `setting up in ${FOLDER}`, work, findPython);
}

function addExtra(name) {
  const work = (folder, installer) => installer.install(pythonIn(FOLDER), ["--target", folder, ...manifest.extras[name]]);
  return build(path.join(FOLDER, "extras", name), `adding the extra \`${name}\``, work, () => pythonIn(FOLDER));
}

async function setUpOrExit(extra) {
  const interrupt = (signal) => {
    interruption = signal;
    running?.kill();
  };
  for (const signal of ENDING_SIGNALS) process.on(signal, interrupt);
  let failure;
  await (extra ? addExtra(extra) : makeEnvironment()).catch((error) => (failure = error));
  // A Ctrl-C that ended the installer first has yet to reach our listener.
  await new Promise((resolve) => setTimeout(resolve, 10));
  for (const signal of ENDING_SIGNALS) process.off(signal, interrupt);
  if (interruption) endLike(interruption === "SIGINT" ? 130 : null, interruption === "SIGINT" ? null : interruption);
  if (failure) {
    const hint = ["mkdir", "rename"].includes(failure.syscall) ? "; set XDG_CACHE_HOME to a folder that you can write to" : "";
    fs.writeSync(2, `error: ${failure.message}${hint}\n`);
    process.exit(2);
  }
}

module.exports = { setUpOrExit };
if (require.main === module) setUpOrExit(process.argv[2]);
