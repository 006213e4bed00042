import createTransition from "gl-transition";

const gl = document.createElement("canvas").getContext("webgl");
export const scope = {};
export const compile = (glsl) => (createTransition.default ?? createTransition)(gl, { glsl });
