import GlslCanvas from "glslCanvas";

const sandbox = new GlslCanvas(document.createElement("canvas"));
sandbox.pause();
export const scope = {};
export const compile = (text) => sandbox.load(text);
