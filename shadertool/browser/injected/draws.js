// For `capture`: all that goes into the draws of each program in one frame.

// Copying a draw is slow, so an animation is copied only at its start and at the time that the run names.
const COPIES_WHILE_LOADING = 40;
const COPIES_WHILE_RUNNING = 3;
const MOST_DRAWS = 64; // of one program in one frame, and as many again into the canvas
const BLOCK_LAYOUT = [
  "UNIFORM_BLOCK_INDEX",
  "UNIFORM_OFFSET",
  "UNIFORM_ARRAY_STRIDE",
  "UNIFORM_MATRIX_STRIDE",
  "UNIFORM_IS_ROW_MAJOR",
];

// A program that is deleted while in use would be gone once we have used one of our own.
for (const type of [WebGLRenderingContext, GL]) type.prototype.deleteProgram = () => {};

// A burst is the draws of one callback.
let burst = 0;
let isInBurst = false;

function currentBurst() {
  if (!isInBurst) {
    isInBurst = true;
    burst++;
    queueMicrotask(() => (isInBurst = false));
  }
  return burst;
}

// JSON has no NaN or infinity, so numbers go as text.
const asText = (value) =>
  (value?.length === undefined ? [value] : [...value]).map((each) => String(Number(each)));

function readUniforms(context, program, keepBuffer) {
  const { raw, version } = context;
  const found = { uniforms: [], members: [], textures: [] };
  for (let index = 0; index < raw.getProgramParameter(program, GL.ACTIVE_UNIFORMS); index++) {
    const { name, type, size } = raw.getActiveUniform(program, index);
    const [block = -1, offset, array_stride, matrix_stride, is_row_major] =
      version === 2
        ? BLOCK_LAYOUT.map((each) => raw.getActiveUniforms(program, [index], GL[each])[0])
        : [];
    if (block >= 0) {
      const binding = raw.getActiveUniformBlockParameter(program, block, GL.UNIFORM_BLOCK_BINDING);
      const start = raw.getIndexedParameter(GL.UNIFORM_BUFFER_START, binding);
      const buffer = keepBuffer(raw.getIndexedParameter(GL.UNIFORM_BUFFER_BINDING, binding));
      found.members.push({
        name,
        type,
        size,
        buffer,
        offset: start + offset,
        array_stride,
        matrix_stride,
        is_row_major,
      });
      continue;
    }
    const names = Array.from({ length: size }, (_, element) =>
      name.replace(/\[0\]$/, `[${element}]`),
    );
    const locations = names.map((each) => raw.getUniformLocation(program, each)).filter(Boolean);
    const values = locations.map((location) => raw.getUniform(program, location));
    if (SAMPLERS.has(type)) {
      values.forEach((unit, element) =>
        found.textures.push({
          name: names[element],
          ...readTexture(context, SAMPLERS.get(type), unit),
        }),
      );
    } else if (values.length) {
      found.uniforms.push({ name, type, values: values.map(asText) });
    }
  }
  return found;
}

function readAttributes(context, program, keepBuffer) {
  const { raw, version } = context;
  const hasDivisors =
    version === 2 || [...context.extensions.keys()].some((name) => /instanced_arrays/i.test(name));
  const attributes = [];
  for (let index = 0; index < raw.getProgramParameter(program, GL.ACTIVE_ATTRIBUTES); index++) {
    const { name, type } = raw.getActiveAttrib(program, index);
    const first = raw.getAttribLocation(program, name);
    if (first < 0) continue; // gl_VertexID and gl_InstanceID
    const columnCount =
      [
        [GL.FLOAT_MAT2, GL.FLOAT_MAT2x3, GL.FLOAT_MAT2x4],
        [GL.FLOAT_MAT3, GL.FLOAT_MAT3x2, GL.FLOAT_MAT3x4],
        [GL.FLOAT_MAT4, GL.FLOAT_MAT4x2, GL.FLOAT_MAT4x3],
      ].findIndex((types) => types.includes(type)) + 2;
    const columns = Array.from({ length: columnCount }, (_, column) => {
      const get = (setting) =>
        raw.getVertexAttrib(first + column, GL[`VERTEX_ATTRIB_ARRAY_${setting}`]);
      if (!get("ENABLED"))
        return { constant: asText(raw.getVertexAttrib(first + column, GL.CURRENT_VERTEX_ATTRIB)) };
      return {
        buffer: keepBuffer(get("BUFFER_BINDING")),
        size: get("SIZE"),
        type: get("TYPE"),
        normalized: get("NORMALIZED"),
        stride: get("STRIDE"),
        offset: raw.getVertexAttribOffset(first + column, GL.VERTEX_ATTRIB_ARRAY_POINTER),
        divisor: hasDivisors ? get("DIVISOR") : 0,
      };
    });
    attributes.push({ name, type, columns });
  }
  return attributes;
}

function readRange({ raw }, call, args, keepBuffer) {
  const instances = call.endsWith("Instanced") ? args.at(-1) | 0 : 1;
  const range = { mode: args[0] | 0, count: vertexCount(call, args) | 0, instances };
  if (call.startsWith("drawArrays")) return { ...range, first: args[1] | 0 };
  const [type, offset] = args.slice(call === "drawRangeElements" ? 4 : 2);
  return {
    ...range,
    type,
    offset: offset | 0,
    buffer: keepBuffer(raw.getParameter(GL.ELEMENT_ARRAY_BUFFER_BINDING)),
  };
}

function readTarget(context) {
  const { raw } = context;
  if (!raw.getParameter(GL.FRAMEBUFFER_BINDING)) {
    const { alpha, antialias } = context.attributes;
    const size = [raw.drawingBufferWidth, raw.drawingBufferHeight];
    return {
      is_canvas: true,
      size,
      alpha,
      antialias,
      format: "8-bit",
      background: context.background ?? [0, 0, 0, 0],
    };
  }
  const attached = (point) => {
    const get = (name) => raw.getFramebufferAttachmentParameter(GL.FRAMEBUFFER, point, name);
    return get(GL.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE)
      ? images.get(get(GL.FRAMEBUFFER_ATTACHMENT_OBJECT_NAME))
      : null;
  };
  const [, , width, height] = raw.getParameter(GL.VIEWPORT);
  const image = attached(GL.COLOR_ATTACHMENT0) ?? { width, height, format: "8-bit" };
  const background = [...raw.getParameter(GL.COLOR_CLEAR_VALUE)];
  return {
    is_canvas: false,
    size: [image.width, image.height],
    alpha: true,
    antialias: false,
    format: image.format,
    background,
  };
}

function readState({ raw }) {
  const get = (...names) => names.map((name) => raw.getParameter(GL[name]));
  const ifEnabled = (name, value) => (raw.isEnabled(GL[name]) ? value : null);
  return {
    viewport: [...get("VIEWPORT")[0]],
    scissor: ifEnabled("SCISSOR_TEST", [...get("SCISSOR_BOX")[0]]),
    blend_factors: ifEnabled(
      "BLEND",
      get("BLEND_SRC_RGB", "BLEND_DST_RGB", "BLEND_SRC_ALPHA", "BLEND_DST_ALPHA"),
    ),
    blend_equations: get("BLEND_EQUATION_RGB", "BLEND_EQUATION_ALPHA"),
    blend_colour: [...get("BLEND_COLOR")[0]],
    colour_mask: get("COLOR_WRITEMASK")[0],
    depth_function: get("DEPTH_BITS")[0] ? ifEnabled("DEPTH_TEST", get("DEPTH_FUNC")[0]) : null,
    depth_write: get("DEPTH_WRITEMASK")[0],
    clear_depth: get("DEPTH_CLEAR_VALUE")[0],
    cull: ifEnabled("CULL_FACE", get("CULL_FACE_MODE")[0]),
    is_clockwise: get("FRONT_FACE")[0] === GL.CW,
    has_depth_range: String(get("DEPTH_RANGE")[0]) !== "0,1",
    has_polygon_offset: raw.isEnabled(GL.POLYGON_OFFSET_FILL),
    has_alpha_to_coverage: raw.isEnabled(GL.SAMPLE_ALPHA_TO_COVERAGE),
    has_stencil_test: Boolean(get("STENCIL_BITS")[0] && raw.isEnabled(GL.STENCIL_TEST)),
  };
}

function readDraw(context, call, args) {
  const program = context.raw.getParameter(GL.CURRENT_PROGRAM);
  const buffers = new Map();
  const keepBuffer = (buffer) => {
    if (!buffers.has(buffer))
      buffers.set(buffer, buffer ? readBuffer(context, buffer) : new Uint8Array());
    return [...buffers.keys()].indexOf(buffer);
  };
  return {
    time: shared.now / 1000,
    version: context.version,
    range: readRange(context, call, args, keepBuffer),
    attributes: readAttributes(context, program, keepBuffer),
    target: readTarget(context),
    state: readState(context),
    ...readUniforms(context, program, keepBuffer),
    buffers: [...buffers.values()],
    is_overdrawn: false,
    surface: surfaceOf(context),
  };
}

// The latest burst wins.
function isWorthCopying(program, isToCanvas) {
  const kept = program.kept;
  if (!kept) return true;
  if (kept.burst === currentBurst())
    return kept.draws.filter((each) => each.target.is_canvas === isToCanvas).length < MOST_DRAWS;
  if (shared.now > shared.copyTime - 1) return shared.now < shared.copyTime + 1;
  return program.copies < (shared.now ? COPIES_WHILE_RUNNING : COPIES_WHILE_LOADING);
}

let copyOfThisDraw = null;

// The picture just after a draw is not what the user sees if more goes onto that canvas.
function noteChangeToCanvas(context) {
  const kept = context.keptWithPicture;
  if (!kept || context.raw.getParameter(GL.FRAMEBUFFER_BINDING)) return;
  if (kept.burst === currentBurst() || context.drawsSinceClear > kept.count)
    kept.draw.is_overdrawn = true;
  context.keptWithPicture = null;
}

onCall("clearBufferfv clearBufferiv clearBufferuiv blitFramebuffer", noteChangeToCanvas);
onCall("clear", (context, [bits]) => {
  if (!(bits & GL.COLOR_BUFFER_BIT)) return;
  noteChangeToCanvas(context);
  surfaces.delete(imageDrawnInto(context));
});

// Draws that add to one picture have the same number. It changes when the picture is cleared.
const surfaces = new WeakMap();
let lastSurface = 0;

function imageDrawnInto({ raw, canvas }) {
  const framebuffer = raw.getParameter(GL.FRAMEBUFFER_BINDING);
  const get = (name) => raw.getFramebufferAttachmentParameter(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, name);
  if (!framebuffer || !get(GL.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE)) return framebuffer ?? canvas;
  return get(GL.FRAMEBUFFER_ATTACHMENT_OBJECT_NAME);
}

function surfaceOf(context) {
  const image = imageDrawnInto(context);
  if (!surfaces.has(image)) surfaces.set(image, ++lastSurface);
  return surfaces.get(image);
}

function countDraw(program) {
  if (program.inBurst?.burst !== currentBurst()) program.inBurst = { burst: currentBurst(), draws: 0 };
  program.inBurst.draws++;
}

drawHooks.push((context, call, args) => {
  const program = currentProgram(context);
  noteChangeToCanvas(context);
  if (program) countDraw(program);
  const count = vertexCount(call, args);
  const isToCanvas = !context.raw.getParameter(GL.FRAMEBUFFER_BINDING);
  copyOfThisDraw = null;
  if (
    !program?.ok ||
    !(count > 0) ||
    call.startsWith("multi") ||
    args[0] >>> 0 > GL.TRIANGLE_FAN ||
    !isWorthCopying(program, isToCanvas)
  )
    return;
  collectErrors(context);
  copyOfThisDraw = readDraw(context, call, args);
  while (context.raw.getError()); // any that we caused are not the page's
});

onCall(
  "drawArrays drawElements drawRangeElements drawArraysInstanced drawElementsInstanced",
  (context) => {
    if (!copyOfThisDraw) return;
    const [program, draw] = [currentProgram(context), copyOfThisDraw];
    if (program.kept?.burst !== currentBurst()) {
      program.kept = { burst: currentBurst(), inBurst: program.inBurst, draws: [] };
      program.copies = (program.copies ?? 0) + 1;
    }
    program.kept.draws.push(draw);
    const together = program.kept.draws.filter((each) => each.surface === draw.surface);
    if (draw.target.is_canvas && context.drawsSinceClear === together.length) {
      together.forEach((each) => delete each.picture);
      draw.picture = readDrawingBuffer(context).bytes;
      context.keptWithPicture = { burst: currentBurst(), count: together.length, draw };
    }
  },
);

shared.control.copyDrawsAt ??= (time) => void (shared.copyTime = time);
// The drag begins at that very time, and what it changes is not wanted.
after(shared.control, "dragPath", () => void (shared.copyTime = -Infinity));
// In a scenario, what the latest step draws is wanted.
if (window === window.top)
  after(shared.control, "beginStep", () => shared.programs.forEach((each) => (each.copies = 0)));
shared.control.keptDraw ??= async (index, number) => {
  const { draws, inBurst } = shared.programs[index].kept ?? {};
  const draw = draws?.[number];
  if (!draw) return null;
  const textures = [];
  for (const texture of draw.textures)
    textures.push({ ...texture, data: await packed(texture.data) });
  const buffers = await Promise.all(draw.buffers.map(packed));
  const picture = draw.picture ? await packed(draw.picture) : null;
  return { ...draw, textures, buffers, picture, draws_in_frame: inBurst.draws };
};
