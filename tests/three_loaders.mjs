// Prints what three.js's loaders make of mesh files: each triangle's corners, with their attributes.
// node three_loaders.mjs THREE_FOLDER FILE...
import { readFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { pathToFileURL } from "node:url";

const [three, ...files] = process.argv.slice(2);
const load = (path) => import(pathToFileURL(join(three, path)));
const { Mesh } = await load("build/three.module.js");
const loader = async (name) => new (await load(`examples/jsm/loaders/${name}.js`))[name]();
globalThis.ProgressEvent ??= Event;

async function model(path) {
  const bytes = readFileSync(path);
  const buffer = new Uint8Array(bytes).buffer;
  const kind = extname(path).slice(1).toUpperCase();
  if (kind === "OBJ") return (await loader("OBJLoader")).parse(bytes.toString());
  if (kind === "DAE") return (await loader("ColladaLoader")).parse(bytes.toString(), "").scene;
  if (kind === "PLY" || kind === "STL") return new Mesh((await loader(`${kind}Loader`)).parse(buffer));
  const document = kind === "GLTF" && JSON.parse(bytes);
  for (const each of document.buffers ?? []) {
    if (!each.uri.startsWith("data:")) {
      const data = readFileSync(join(dirname(path), decodeURIComponent(each.uri)));
      each.uri = `data:application/octet-stream;base64,${data.toString("base64")}`;
    }
  }
  const gltf = (await loader("GLTFLoader")).register(() => ({
    name: "no textures",
    loadTexture: () => Promise.resolve(null),
  }));
  return (await gltf.parseAsync(document ? JSON.stringify(document) : buffer, "")).scene;
}

function corners({ geometry, matrixWorld }) {
  const { attributes, index } = geometry;
  const order = index ? [...index.array] : [...Array(attributes.position.count).keys()];
  const rows = (each) =>
    order.map((at) => [...Array(each.itemSize).keys()].map((part) => each.getComponent(at, part)));
  const values = Object.entries(attributes).map(([name, each]) => [name.toLowerCase(), rows(each)]);
  return { matrix: matrixWorld.elements, ...Object.fromEntries(values) };
}

const found = {};
for (const path of files) {
  const root = await model(path);
  root.updateMatrixWorld();
  found[path] = [];
  root.traverse((each) => each.isMesh && found[path].push(corners(each)));
}
console.log(JSON.stringify(found));
