import createRegl from "regl";

const made = new Map();
const once = (options) => {
  const key = JSON.stringify(options);
  if (!made.has(key)) made.set(key, createRegl({ ...options, canvas: document.createElement("canvas") }));
  return made.get(key);
};
export const scope = { createRegl: once };
export const compile = () => {};
