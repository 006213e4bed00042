import * as pc from "playcanvas";

const device = new pc.Application(document.createElement("canvas")).graphicsDevice;
export const scope = { pc, device };
export const compile = (shader) => shader.impl?.link?.(device, shader);
