import { Context } from "maplibre-sources/webgl/context.ts";
import { Program } from "maplibre-sources/webgl/program.ts";
import { shaders } from "maplibre-sources/shaders/shaders.ts";

const context = new Context(document.createElement("canvas").getContext("webgl2"));
export const scope = {};
export function compile(made) {
  const source = { ...made, staticAttributes: [], staticUniforms: [] };
  new Program(context, source, null, () => ({}), false, false, shaders.projectionMercator, "");
}
