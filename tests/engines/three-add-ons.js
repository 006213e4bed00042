import * as POSTPROCESSING from "postprocessing";
import CustomShaderMaterial from "three-custom-shader-material/vanilla";
import * as three from "./three.js";

export const scope = { ...three.scope, POSTPROCESSING, CustomShaderMaterial };
export function compile(made) {
  if (!(made instanceof POSTPROCESSING.Effect)) return three.compile(made);
  const pass = new POSTPROCESSING.EffectPass(new scope.THREE.PerspectiveCamera(), made);
  pass.recompile();
  three.compile(pass.fullscreenMaterial);
}
