import * as PIXI from "pixi.js";

const gl = document.createElement("canvas").getContext("webgl2");
export const scope = { PIXI };
export const compile = (program) => PIXI.generateProgram(gl, program);
