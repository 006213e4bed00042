// Starts `shadertool lsp`, which does all the work.
const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = [
  "glsl", "html", "javascript", "javascriptreact", "typescript", "typescriptreact",
  "markdown", "vue", "svelte", "astro",
];
const DOCUMENTS = [
  ...["file", "untitled"].flatMap((scheme) => LANGUAGES.map((language) => ({ scheme, language }))),
  // VS Code takes every .fs file for F#. The server tells the two apart.
  { scheme: "file", pattern: "**/*.fs" },
];
const IN_A_VENV = process.platform === "win32" ? ".venv/Scripts/shadertool.exe" : ".venv/bin/shadertool";
const IN_NODE_MODULES = "node_modules/shadertool/bin.js";

let client;
let restarting = Promise.resolve();

/** A workspace of packages may keep it in a folder above. */
function packageAround(folder) {
  const script = path.join(folder, IN_NODE_MODULES);
  if (fs.existsSync(script)) return script;
  return folder === path.dirname(folder) ? undefined : packageAround(path.dirname(folder));
}

function commandLine() {
  const given = vscode.workspace.getConfiguration("shadertool").get("command");
  if (given.length > 0) return [given].flat();
  const trusted = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  const folders = trusted.map((folder) => folder.uri.fsPath);
  const own = folders.map((folder) => path.join(folder, IN_A_VENV)).find(fs.existsSync);
  if (own) return [own];
  // The editor's own Node runs it, since `node` may not be on the editor's PATH, and a `.cmd` needs a shell.
  const script = folders.map(packageAround).find(Boolean);
  return script ? [process.execPath, script] : ["shadertool"];
}

async function explainFailure(line, outputChannel) {
  const message = `\`${line.join(" ")}\` could not be run. Install shadertool, or set shadertool.command.`;
  const choice = await vscode.window.showErrorMessage(message, "Show why", "Open the setting");
  if (choice === "Show why") outputChannel.show();
  else if (choice) vscode.commands.executeCommand("workbench.action.openSettings", "shadertool.command");
}

async function start(outputChannel) {
  const line = commandLine();
  const [command, ...args] = line;
  // `python -m` would import from its working folder, so that must not be an untrusted one.
  const options = vscode.workspace.isTrusted ? {} : { cwd: __dirname };
  if (command === process.execPath) options.env = { ...process.env, ELECTRON_RUN_AS_NODE: "1" };
  const server = { command, args: [...args, "lsp"], options };
  client = new LanguageClient("shadertool", server, { documentSelector: DOCUMENTS, outputChannel });
  try {
    await client.start();
  } catch {
    explainFailure(line, outputChannel);
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

function activate(context) {
  const outputChannel = vscode.window.createOutputChannel("shadertool", { log: true });
  const restart = () => (restarting = restarting.then(stop).finally(() => start(outputChannel)).catch(() => {}));
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand("shadertool.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("shadertool.command")) restart();
    }),
  );
  return restart();
}

module.exports = { activate, deactivate: stop };
