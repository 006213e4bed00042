import CustomShader from "@cesium/engine/Source/Scene/Model/CustomShader.js";
import Model from "@cesium/engine/Source/Scene/Model/Model.js";
import Scene from "@cesium/engine/Source/Scene/Scene.js";

globalThis.CESIUM_BASE_URL = "data:,";
const canvas = document.body.appendChild(document.createElement("canvas"));
const scene = new Scene({ canvas, creditContainer: document.createElement("div") });
scene.rethrowRenderErrors = true;
const corners = new Uint8Array(new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]).buffer);
const triangle = () => ({
  asset: { version: "2.0" },
  scene: 0,
  scenes: [{ nodes: [0] }],
  nodes: [{ mesh: 0 }],
  meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
  accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [0, 0, 0], max: [1, 1, 0] }],
  bufferViews: [{ buffer: 0, byteLength: 36 }],
  buffers: [{ byteLength: 36, uri: `data:application/octet-stream;base64,${btoa(String.fromCharCode(...corners))}` }],
});

export const scope = { Cesium: { CustomShader } };
export async function compile(customShader, find) {
  const options = { customShader, cull: false, environmentMapOptions: { enabled: false } };
  const model = scene.primitives.add(await Model.fromGltfAsync({ gltf: triangle(), ...options }));
  try {
    for (let frame = 0; frame < 50 && !find(); frame++) {
      scene.render();
      await new Promise((next) => setTimeout(next));
    }
  } finally {
    scene.primitives.remove(model);
  }
}
