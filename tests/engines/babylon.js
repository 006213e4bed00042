import { Engine } from "@babylonjs/core/Engines/engine.js";
import { ShaderMaterial } from "@babylonjs/core/Materials/shaderMaterial.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/core/Shaders/ShadersInclude/helperFunctions.js";
import "@babylonjs/core/Shaders/ShadersInclude/instancesDeclaration.js";
import "@babylonjs/core/Shaders/ShadersInclude/instancesVertex.js";

const engine = new Engine(document.createElement("canvas"));
engine.getCaps().parallelShaderCompile = undefined;
export const scope = { BABYLON: { ShaderMaterial }, scene: new Scene(engine) };
export async function compile(material, isLinked) {
  material.isReady();
  for (let tries = 0; tries < 10 && !isLinked(); tries++) await new Promise((done) => setTimeout(done));
  material.dispose(true);
}
