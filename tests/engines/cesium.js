import AutomaticUniforms from "@cesium/engine/Source/Renderer/AutomaticUniforms.js";
import Context from "@cesium/engine/Source/Renderer/Context.js";
import Material from "@cesium/engine/Source/Scene/Material.js";
import PostProcessStage from "@cesium/engine/Source/Scene/PostProcessStage.js";

const context = new Context(document.createElement("canvas"));
const main = "void main() { czm_materialInput at; out_FragColor = vec4(czm_getMaterial(at).alpha); }";
export const scope = { Cesium: { Material, PostProcessStage } };
// Cesium adds a name only to a shader that mentions it.
export const mentions = Object.keys(AutomaticUniforms).map((name) => `${name};`).join(" ");
export function compile(made) {
  const text = made.fragmentShader ?? made.shaderSource + main;
  return context.createViewportQuadCommand(text).shaderProgram.allUniforms;
}
