// Runs naga on each .spv file of a folder, or three.js's transpiler on each .glsl file.
// Usage: node wgsl_peers.mjs NODE_MODULES FOLDER. It prints the seconds of naga's work alone.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [modules, folder] = process.argv.slice(2);
const address = (path) => pathToFileURL(`${modules}/${path}`).href;
const naga = await import(address("naga-wasm/dist/node.js"));
const { default: Transpiler } = await import(address("three-0.188/examples/jsm/transpiler/Transpiler.js"));
const { default: Decoder } = await import(address("three-0.188/examples/jsm/transpiler/GLSLDecoder.js"));
const { default: Encoder } = await import(address("three-0.188/examples/jsm/transpiler/WGSLEncoder.js"));

let microseconds = 0;
for (const name of readdirSync(folder)) {
  const path = `${folder}/${name}`;
  try {
    if (name.endsWith(".spv")) {
      const started = process.hrtime.bigint();
      const module = naga.parseSpirv(new Uint8Array(readFileSync(path)));
      writeFileSync(`${path}.wgsl`, naga.writeWgsl(module, naga.validate(module)));
      microseconds += Number(process.hrtime.bigint() - started) / 1000;
    } else if (name.endsWith(".glsl")) {
      writeFileSync(`${path}.wgsl`, new Transpiler(new Decoder(), new Encoder()).parse(readFileSync(path, "utf8")));
    }
  } catch (error) {
    console.error(name, String(error).split("\n")[0]);
  }
}
console.log(microseconds / 1e6);
