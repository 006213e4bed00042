// Runs in the dev server's pages, before their own scripts. It reports the shaders that the browser refuses.
//
// It asks for a result only when the page does, or first uses the program. Asking sooner would make
// the page wait for shaders that it compiles in the background.
(() => {
  const client = new URL("../@vite/client", document.currentScript.src).href;
  const hot = import(client).then((vite) => vite.createHotContext("/@shadertool/page.js"));
  const linked = new WeakMap(); // the shaders of each program whose result we have not yet seen
  const reported = new Set();
  hot.then((context) => context.on("vite:beforeUpdate", () => reported.clear()));

  const wellFormed = (text) => (text ?? "").replace(/\p{Surrogate}/gu, "?").replaceAll("\0", "");

  function report(refusal) {
    const text = JSON.stringify(refusal);
    if (reported.has(text)) return;
    reported.add(text);
    hot.then((context) => context.send("shadertool:refusal", refusal));
  }

  for (const kind of [globalThis.WebGLRenderingContext, globalThis.WebGL2RenderingContext]) {
    if (!kind) continue;
    const { getShaderParameter, getProgramParameter, getShaderInfoLog, getProgramInfoLog } = kind.prototype;

    const after = (name, observe) => {
      const original = kind.prototype[name];
      kind.prototype[name] = function (...args) {
        const result = original.apply(this, args);
        observe(this, result, ...args);
        return result;
      };
    };

    const describe = (gl, shader) => ({
      stage: getShaderParameter.call(gl, shader, gl.SHADER_TYPE) === gl.VERTEX_SHADER ? "vertex" : "fragment",
      source: wellFormed(gl.getShaderSource(shader)),
      ok: Boolean(getShaderParameter.call(gl, shader, gl.COMPILE_STATUS)),
      log: wellFormed(getShaderInfoLog.call(gl, shader)),
    });

    const inspectProgram = (gl, _, program) => {
      const shaders = linked.get(program);
      if (!linked.delete(program) || gl.isContextLost() || !gl.isProgram(program)) return;
      if (getProgramParameter.call(gl, program, gl.LINK_STATUS) !== false) return;
      const stages = shaders.filter((each) => gl.isShader(each)).map((each) => describe(gl, each));
      report({ shaders: stages, link_log: wellFormed(getProgramInfoLog.call(gl, program)) });
    };

    after("linkProgram", (gl, _, program) => {
      if (gl.isProgram(program)) linked.set(program, gl.getAttachedShaders(program) ?? []);
    });
    for (const name of ["useProgram", "getProgramInfoLog", "getUniformLocation", "getAttribLocation"]) {
      after(name, inspectProgram);
    }
    after("getProgramParameter", (gl, result, program, name) => {
      if (name === gl.LINK_STATUS) inspectProgram(gl, result, program);
    });
    // A library may compile a shader only to learn a limit. It then neither links it nor reads its log.
    after("getShaderInfoLog", (gl, log, shader) => {
      const stage = log && describe(gl, shader);
      if (stage && !stage.ok && !gl.isContextLost()) report({ shaders: [stage] });
    });
  }
})();
