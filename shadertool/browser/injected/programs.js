// Every source that is compiled, every link, and which programs draw.

const shaderRecords = new WeakMap();
const sourceStacks = new WeakMap();
const programRecords = new WeakMap();

onCall("shaderSource", (context, [shader]) => sourceStacks.set(shader, callers()));

onCall("compileShader", ({ raw, index }, [shader]) => {
  const record = {
    context: index,
    stage:
      raw.getShaderParameter(shader, GL.SHADER_TYPE) === GL.VERTEX_SHADER ? "vertex" : "fragment",
    source: raw.getShaderSource(shader) ?? "",
    ok: Boolean(raw.getShaderParameter(shader, GL.COMPILE_STATUS)),
    log: (raw.getShaderInfoLog(shader) ?? "").replaceAll("\0", "").trim(),
    stack: sourceStacks.get(shader) ?? callers(),
  };
  shaderRecords.set(shader, record);
  shared.shaders.push(record);
  if (!record.ok) {
    const subject = `${record.stage} ${record.log.split("\n")[0].replace(/\d+/g, "0")}`;
    addProblem(
      "compile",
      subject,
      `a ${record.stage} shader does not compile: ${record.log}`,
      record.stack,
    );
  }
});

// Those that a call has to set: the members of a block come from a buffer.
function uniformsOf({ raw, version }, program) {
  const count = raw.getProgramParameter(program, GL.ACTIVE_UNIFORMS) ?? 0;
  const indices = Array.from({ length: count }, (_, index) => index);
  const blocks = version === 2 ? raw.getActiveUniforms(program, indices, GL.UNIFORM_BLOCK_INDEX) : [];
  return indices
    .filter((index) => !(blocks?.[index] >= 0))
    .map((index) => raw.getActiveUniform(program, index))
    .filter((each) => each && !each.name.startsWith("gl_"));
}

const SAMPLER_TYPES = Object.keys(GL ?? {})
  .filter((name) => /^((UNSIGNED_)?INT_)?SAMPLER_(2D|3D|CUBE)/.test(name))
  .map((name) => GL[name]);

// One sampler may rely on unit 0.
function unsetUniforms({ uniforms, uniformsSet }) {
  const whole = (name) => name.replace(/\[\d+\]$/, "");
  const set = new Set([...uniformsSet].map(whole));
  const unset = uniforms.filter(({ name }) => !set.has(whole(name)));
  const samplers = unset.filter(({ type }) => SAMPLER_TYPES.includes(type));
  const wanted = samplers.length > 1 ? unset : unset.filter((each) => !samplers.includes(each));
  return wanted.map(({ name }) => whole(name));
}

onCall("linkProgram", ({ raw, index }, [program]) => {
  const stages = (raw.getAttachedShaders(program) ?? []).map((shader) => shaderRecords.get(shader));
  const [vertex, fragment] = ["vertex", "fragment"].map((stage) =>
    stages.find((each) => each?.stage === stage),
  );
  const ok = Boolean(raw.getProgramParameter(program, GL.LINK_STATUS));
  const log = (raw.getProgramInfoLog(program) ?? "").replaceAll("\0", "").trim();
  if (!ok) addProblem("link", log, `a program does not link: ${log}`);
  if (vertex && fragment) {
    const record = {
      context: index,
      vertex,
      fragment,
      ok,
      log,
      draws: 0,
      stack: callers(),
      lookups: new Map(),
      uniformsSet: new Set(),
      uniforms: ok ? uniformsOf(shared.contexts[index], program) : [],
      holdsNan: new Map(), // by the name of the uniform, the call that set it
      drewWithNan: new Map(),
    };
    programRecords.set(program, record);
    shared.programs.push(record);
  }
});

const uniformLocations = new WeakMap();

function addLookup(program, name, found) {
  const lookups = programRecords.get(program)?.lookups;
  if (lookups && !lookups.has(name))
    lookups.set(name, { name: String(name), found, stack: callers() });
}

onCall("getAttribLocation", (context, [program, name], location) =>
  addLookup(program, name, location >= 0),
);
onCall("getUniformLocation", (context, [program, name], location) => {
  addLookup(program, name, Boolean(location));
  if (location)
    uniformLocations.set(location, { program: programRecords.get(program), name: String(name) });
});
for (const call of Object.keys(GL?.prototype ?? {}).filter((name) =>
  /^uniform(\d|Matrix)/.test(name),
)) {
  const hasNan = (value) => [].some.call(value?.length ? value : [value], (e) => isNaN(e));
  onCall(call, (context, [location, ...values]) => {
    const { program, name } = uniformLocations.get(location) ?? {};
    if (!program) return;
    program.uniformsSet.add(name);
    const given = call.endsWith("v") ? values.filter((each) => each?.length) : values.slice(0, +call[7]);
    if (!/fv?$/.test(call) || !given.some(hasNan)) program.holdsNan.delete(name);
    else if (!program.holdsNan.has(name))
      program.holdsNan.set(name, { name, stack: callers(), is_sure: !shared.hasUsedHidden });
  });
}

function currentProgram(context) {
  return programRecords.get(context.raw.getParameter(GL.CURRENT_PROGRAM));
}

function vertexCount(call, args) {
  if (call.startsWith("multi")) return args.at(-1);
  if (call.endsWith("Instanced") && !args.at(-1)) return 0;
  return args[call.startsWith("drawArrays") ? 2 : call === "drawRangeElements" ? 3 : 1];
}

drawHooks.push((context, call, args) => {
  const program = currentProgram(context);
  if (program?.ok && vertexCount(call, args) > 0) {
    for (const [name, call] of program.holdsNan) {
      if (!program.drewWithNan.has(name)) program.drewWithNan.set(name, call);
    }
    program.draws++;
    context.draws++;
  }
});
