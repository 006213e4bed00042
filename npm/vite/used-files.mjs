// Which of the project's files the application uses. Only those are checked.
import path from "node:path";
import { normalizePath } from "vite";

// Vite makes an asset of such a file, and no module. A line that is commented out does not count.
const ASSET_URL = /^\s*(?:\/\/|\/?\*).*|\bnew\s+URL\(\s*(["'`])([^"'`?#\n]+)\1\s*,\s*import\.meta\.url/gm;

function ownFileOf(id) {
  const file = id.split("?")[0];
  return path.isAbsolute(file) && !/\0|[\\/]node_modules[\\/]/.test(file) ? normalizePath(file) : undefined;
}

export class UsedFiles {
  #assets = new Map(); // of each module that Vite has loaded, by its id
  #entries = new Set(); // pages, and the modules of workers, which the graph does not have
  #wasImported = new WeakSet();

  /** Returns whether the module is the project's own. */
  addModule(id, code) {
    const file = ownFileOf(id);
    if (!file) return false;
    const named = code.includes("import.meta.url") ? [...code.matchAll(ASSET_URL)].filter((each) => each[2]) : [];
    this.#assets.set(id, named.map((each) => path.resolve(path.dirname(file), each[2])));
    return true;
  }

  addEntry(id, code) {
    if (this.addModule(id, code)) this.#entries.add(id);
  }

  among(ids) {
    const own = [...ids, ...this.#entries].filter((id) => this.#assets.has(id));
    return [...new Set(own.flatMap((id) => [id, ...this.#assets.get(id)]).map(ownFileOf).filter(Boolean))];
  }

  /** The dev server's graph keeps the modules that nothing imports any more. Those are left out. */
  inGraph(graph) {
    const modules = [...graph.idToModuleMap.values()];
    const dropped = new Set();
    for (const module of modules) {
      if (module.importers.size) this.#wasImported.add(module);
      else if (this.#wasImported.has(module)) dropped.add(module);
    }
    for (const module of dropped) {
      for (const imported of module.importedModules) {
        if ([...imported.importers].every((each) => dropped.has(each))) dropped.add(imported);
      }
    }
    return this.among(modules.filter((each) => !dropped.has(each)).map((each) => each.id));
  }
}
