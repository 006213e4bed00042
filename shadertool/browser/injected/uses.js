// What a page does with its textures and extensions, and where it relies on WebGL 1's own rules.

// Taking a stack is slow, so each step has a budget of them.
const NOTES_PER_STEP = 3000;
const NOTES_PER_SUBJECT = 40;
const PIXELS_PER_VERTEX = 10; // which cost about the same
const DEPTH_AND_STENCIL = [GL.DEPTH_ATTACHMENT, GL.STENCIL_ATTACHMENT];

shared.notesLeft ??= NOTES_PER_STEP;
shared.textures ??= new Map();
shared.framebuffers ??= new Map();
shared.members ??= new Map();
shared.hazards ??= new Map();
shared.needs ??= new Set(); // what it has asked of the device so far
shared.pixelsDrawn ??= 0; // the viewport of each pass, as a measure of what frames cost
shared.lacks ??= { extensions: [], targets: [] };

function mayNote(subject) {
  if (subject.step !== shared.step) Object.assign(subject, { step: shared.step, notes: 0 });
  return subject.notes++ < NOTES_PER_SUBJECT && shared.notesLeft-- > 0;
}

const addTo = (list, entry) => list.set(JSON.stringify(entry), entry);

function addHazard(kind, stack = callers()) {
  if (!shared.hazards.has(kind)) shared.hazards.set(kind, { kind, stack });
}

function textureRecord(texture) {
  if (!shared.textures.has(texture)) {
    const fresh = { uploads: new Map(), filters: new Map(), samplers: new Map(), notes: 0 };
    shared.textures.set(texture, { ...fresh, step: shared.step, nearest: new Set() });
  }
  return shared.textures.get(texture);
}

function onTextureCall(names, hook) {
  onCall(names, (context, args) => {
    const texture = boundTexture(context.raw, args[0]);
    if (texture) hook(textureRecord(texture), args, context);
  });
}

for (const call of ["texImage2D", "texSubImage2D"]) {
  onTextureCall(call, (texture, args, context) => {
    const [format, type, data] = args.slice(0, 9).slice(-3).map((e, at) => (at < 2 ? e | 0 : e));
    if (call === "texImage2D") texture.kind = kindOfStorage(args[2], type);
    if (format === GL.LUMINANCE && type !== GL.UNSIGNED_BYTE) {
      texture.isLuminance = context.hasLuminance = true;
      texture.hasValues ||= Boolean(data?.some?.(Boolean));
    }
    if (!mayNote(texture)) return;
    const stack = callers();
    addTo(texture.uploads, { call, format, type, is_empty: !data, stack });
    if (texture.kind !== "8-bit") shared.needs.add(`${texture.kind} ${stack.slice(0, 2)}`);
  });
}

onTextureCall("texParameteri texParameterf", (texture, [, name, value]) => {
  if (name !== GL.TEXTURE_MIN_FILTER && name !== GL.TEXTURE_MAG_FILTER) return;
  const isLinear = value !== GL.NEAREST && value !== GL.NEAREST_MIPMAP_NEAREST;
  texture.nearest[isLinear ? "delete" : "add"](name);
  if (isLinear && mayNote(texture)) addTo(texture.filters, { stack: callers() });
});
onTextureCall("generateMipmap", (texture) => (texture.hasMipmaps = true));

function boundFramebuffer({ raw }) {
  const framebuffer = raw.getParameter(GL.FRAMEBUFFER_BINDING);
  if (framebuffer && !shared.framebuffers.has(framebuffer)) {
    shared.framebuffers.set(framebuffer, { colours: new Map(), inWebgl1: {}, inWebgl2: {} });
  }
  return shared.framebuffers.get(framebuffer);
}

onCall("framebufferTexture2D framebufferRenderbuffer", (context, [, point, , image]) => {
  const framebuffer = boundFramebuffer(context);
  if (!framebuffer) return;
  const isBoth = point === GL.DEPTH_STENCIL_ATTACHMENT;
  if (!isBoth && !DEPTH_AND_STENCIL.includes(point)) {
    const texture = image instanceof WebGLTexture ? textureRecord(image) : {};
    texture.isAttached = true;
    framebuffer.colours.set(point, texture);
  } else if (context.version === 1) {
    // WebGL 1 has a third attachment for both. In WebGL 2 its name sets the other two.
    framebuffer.inWebgl1[point] = image;
    for (const each of isBoth ? DEPTH_AND_STENCIL : [point]) framebuffer.inWebgl2[each] = image;
    framebuffer.stack = callers();
  }
});

function checkAttachments({ inWebgl1, inWebgl2, stack }) {
  const differs = (point) =>
    (inWebgl1[GL.DEPTH_STENCIL_ATTACHMENT] ?? inWebgl1[point] ?? null) !== (inWebgl2[point] ?? null);
  if (DEPTH_AND_STENCIL.some(differs)) addHazard("depth-stencil", stack);
}

function checkIndices(context, [, count, type, offset]) {
  const Indices = { [GL.UNSIGNED_BYTE]: Uint8Array, [GL.UNSIGNED_SHORT]: Uint16Array }[type];
  const bytes = bufferCopies.get(boundBuffer(context, GL.ELEMENT_ARRAY_BUFFER));
  if (!Indices || !bytes) return;
  const size = Indices.BYTES_PER_ELEMENT;
  const all = new Indices(bytes.buffer, 0, Math.floor(bytes.length / size));
  const first = (offset | 0) / size;
  const last = 256 ** size - 1;
  if (all.subarray(first, first + count).includes(last)) addHazard(`index ${last}`);
}

function noteSamplers({ raw }, record) {
  const program = raw.getParameter(GL.CURRENT_PROGRAM);
  const active = raw.getParameter(GL.ACTIVE_TEXTURE);
  for (let at = raw.getProgramParameter(program, GL.ACTIVE_UNIFORMS); at--; ) {
    const { name, type, size } = raw.getActiveUniform(program, at);
    for (let element = 0; type === GL.SAMPLER_2D && element < size; element++) {
      const location = raw.getUniformLocation(program, name.replace(/\[0]$/, `[${element}]`));
      raw.activeTexture(GL.TEXTURE0 + raw.getUniform(program, location));
      const texture = shared.textures.get(raw.getParameter(GL.TEXTURE_BINDING_2D));
      if (texture?.isLuminance) addTo(texture.samplers, [shared.programs.indexOf(record), name]);
    }
  }
  raw.activeTexture(active);
}

function noteTargets(context) {
  boundFramebuffer(context)?.colours.forEach((texture) => (texture.drawnAs = texture.kind));
}

onCall("clear", noteTargets);
drawHooks.push(noteTargets, (context, call, args) => {
  const [framebuffer, program] = [boundFramebuffer(context), currentProgram(context)];
  const pass = [framebuffer, program, shared.now];
  if (pass.some((each, at) => each !== context.lastPass?.[at])) {
    const [, , width, height] = context.raw.getParameter(GL.VIEWPORT) ?? [0, 0, 0, 0];
    shared.pixelsDrawn += width * height;
    context.lastPass = pass;
  }
  const copies = call.endsWith("Instanced") ? args.at(-1) : 1;
  shared.pixelsDrawn += PIXELS_PER_VERTEX * vertexCount(call, args) * copies || 0;
  if (context.version !== 1) return;
  if (framebuffer) checkAttachments(framebuffer);
  if (call.startsWith("drawElements")) checkIndices(context, args);
  if (context.hasLuminance && program?.ok && mayNote(program)) noteSamplers(context, program);
});

// Tells where the page reads a call or a constant of an extension.
onCall("getExtension", (context, [asked], extension) => {
  shared.needs.add(asked);
  if (!extension || context.version !== 1 || Object.keys(extension).length) return;
  for (const name in extension) {
    let value = extension[name];
    const subject = { notes: 0 };
    Object.defineProperty(extension, name, {
      enumerable: true,
      configurable: true,
      set: (given) => (value = given),
      get() {
        if (mayNote(subject)) addTo(shared.members, { name, stack: callers().slice(0, 1) });
        return value;
      },
    });
  }
});

// Plays a device that lacks some extensions.
for (const { prototype } of [WebGLRenderingContext, GL]) {
  const { getExtension, getSupportedExtensions, checkFramebufferStatus } = prototype;
  const isLacking = (name) =>
    shared.lacks.extensions.some((each) => String(name).toLowerCase().endsWith(each.toLowerCase()));
  prototype.getExtension = function (name) {
    return isLacking(name) ? null : getExtension.call(this, name);
  };
  prototype.getSupportedExtensions = function () {
    return getSupportedExtensions.call(this)?.filter((name) => !isLacking(name)) ?? null;
  };
  prototype.checkFramebufferStatus = function (target) {
    const context = watched.get(this);
    const colours = [...((context && boundFramebuffer(context))?.colours.values() ?? [])];
    const isRefused = colours.some((each) => shared.lacks.targets.includes(each.kind));
    return isRefused ? GL.FRAMEBUFFER_INCOMPLETE_ATTACHMENT : checkFramebufferStatus.call(this, target);
  };
}

// The hooks do not reach into a worker, so one that may draw has to be named.
for (const name of ["Worker", "SharedWorker"]) {
  window[name] &&= new Proxy(window[name], {
    construct(target, args, made) {
      const look = async (answer) => {
        if (/getContext\s*\(\s*["'`](experimental-)?webgl["'`]/.test(await answer.text())) {
          shared.unwatched.add("a worker with a WebGL 1 context of its own");
        }
      };
      if (/^(blob|data):/.test(args[0])) track(fetch(args[0]).then(look));
      return Reflect.construct(target, args, made);
    },
  });
}

if (window === window.top) Object.assign(shared.control, {
  playDevice: (extensions, targets) => void (shared.lacks = { extensions, targets }),
  countPixels: () => shared.pixelsDrawn,
  countNeeds: () => shared.needs.size,
  reportUses() {
    shared.framebuffers.forEach(checkAttachments);
    const textures = new Map();
    for (const each of shared.textures.values()) {
      addTo(textures, {
        uploads: [...each.uploads.values()],
        linear_filters: [...each.filters.values()],
        samplers: [...each.samplers.values()],
        is_filtered: each.nearest.size < 2,
        is_attached: Boolean(each.isAttached),
        has_mipmaps: Boolean(each.hasMipmaps),
        has_values: Boolean(each.hasValues),
        drawn_as: each.drawnAs ?? null,
      });
    }
    return {
      textures: [...textures.values()],
      members: [...shared.members.values()],
      hazards: [...shared.hazards.values()],
    };
  },
});
