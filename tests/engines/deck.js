import { getShaderAssembler, picking, project32 } from "@deck.gl/core";
import { layerUniforms } from "deck-shaders/misc/layer-uniforms.js";

const gl = document.createElement("canvas").getContext("webgl2");
const platformInfo = { type: "webgl", gpu: "unknown", shaderLanguage: "glsl", shaderLanguageVersion: 300, features: new Set() };
export const scope = { layer: { getShaders: (shaders) => shaders } };
export function compile(shaders) {
  const modules = [project32, picking, layerUniforms];
  const { vs, fs } = getShaderAssembler("glsl").assembleGLSLShaderPair({ platformInfo, modules, ...shaders });
  const program = gl.createProgram();
  for (const [kind, text] of [[gl.VERTEX_SHADER, vs], [gl.FRAGMENT_SHADER, fs]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
}
