// Runs a script with a real engine, and says what became of the program that has the mark.
globalThis.linked ??= [];
for (const Context of globalThis.verdicts ? [] : [WebGLRenderingContext, WebGL2RenderingContext]) {
  const { linkProgram } = Context.prototype;
  Context.prototype.linkProgram = function (program) {
    linkProgram.call(this, program);
    const stages = {};
    let log = "";
    for (const shader of this.getAttachedShaders(program)) {
      const isVertex = this.getShaderParameter(shader, this.SHADER_TYPE) == this.VERTEX_SHADER;
      stages[isVertex ? "vertex" : "fragment"] = this.getShaderSource(shader);
      log += this.getShaderInfoLog(shader);
    }
    const runs = this.getProgramParameter(program, this.LINK_STATUS);
    linked.push({ runs, log: log || this.getProgramInfoLog(program), ...stages });
  };
}

globalThis.verdicts = async (driver, scripts) => {
  const results = [];
  for (const [mark, script] of scripts) {
    const scope = await driver.scope;
    const find = () => linked.find((each) => (each.vertex + each.fragment).includes(mark));
    let log = "";
    linked.length = 0;
    try {
      const make = new Function(...Object.keys(scope), `${script}\nreturn made;`);
      await driver.compile(make(...Object.values(scope)), find);
    } catch (error) {
      log = String(error);
    }
    results.push(find() ?? { runs: false, log: log || "it was never linked" });
  }
  return results;
};
