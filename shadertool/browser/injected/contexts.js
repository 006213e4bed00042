// Watches every call to WebGL.

const GL = window.WebGL2RenderingContext;
const GL_ERRORS = {
  0x500: "INVALID_ENUM",
  0x501: "INVALID_VALUE",
  0x502: "INVALID_OPERATION",
  0x505: "OUT_OF_MEMORY",
  0x506: "INVALID_FRAMEBUFFER_OPERATION",
  0x9242: "CONTEXT_LOST_WEBGL",
};
// Asking for errors waits for the GPU. Later calls are checked together, at the end of the frame,
// until the next step.
const CHECKED_CALLS = 60;
const CALLS_IN_A_PROBE = 10;
const MOST_OWN_PROPERTIES = 100; // that a page gives its context one by one
const VENDOR_SUFFIX = /(OES|ANGLE|WEBGL|EXT)$/;
const DRAW_CALL = /^(multiD|d)raw(Arrays|Elements|RangeElements)/;
const CHANGES_CANVAS = /^(clear$|clearBuffer|blitFramebuffer)/;
const FEATURES = {
  drawArraysInstanced: "instanced drawing",
  drawElementsInstanced: "instanced drawing",
  drawBuffers: "drawing to several buffers",
};

const watched = new WeakMap(); // a context or an extension -> the record of the context
const callHooks = {};
const drawHooks = []; // (context, name, args), just before a draw

// Calls `hook(context, args, result)` after these calls, which are named without a vendor's suffix.
function onCall(names, hook) {
  for (const name of names.split(" ")) (callHooks[name] ??= []).push(hook);
}

// A view of a context whose calls are not watched, for our own use.
function unwatchedView(gl, originals) {
  return new Proxy(gl, { get: (target, name) => originals[name]?.bind(gl) ?? gl[name] });
}

function collectErrors(context, call) {
  context.hasUncheckedCalls = false;
  for (let code; (code = context.raw.getError());) {
    const name = GL_ERRORS[code] ?? String(code);
    context.unreadErrors.add(code);
    if (code === GL.CONTEXT_LOST_WEBGL && context.wasLostOnPurpose) continue;
    const known = shared.problems.size;
    let key;
    if (call) key = addProblem("gl", `${name} ${call}`, `${call}: ${name}`);
    else if (!context.seenErrors.has(code)) {
      key = addProblem("gl", name, `a WebGL call gave ${name}`, []);
      context.calls = {}; // so that the next frame shows which call it is
    }
    context.lastError = shared.problems.size > known && { key, code, calls: context.callCount };
    context.seenErrors.add(code);
  }
}

function watchedCall(name, original) {
  const call = name.replace(VENDOR_SUFFIX, "");
  const isDraw = DRAW_CALL.test(call);
  const changesCanvas = isDraw || CHANGES_CANVAS.test(call);
  return function (...args) {
    const context = watched.get(this);
    if (!context) return original.apply(this, args);
    const count = (context.calls[call] = (context.calls[call] ?? 0) + 1);
    context.wasLostOnPurpose ||= call === "loseContext";
    context.callCount++;
    const isChecked = count <= CHECKED_CALLS;
    if (isChecked && context.hasUncheckedCalls) collectErrors(context);
    if (changesCanvas) beforeDrawing(context, call, args, isDraw);
    if (isDraw) drawHooks.forEach((hook) => hook(context, call, args));
    const result = original.apply(this, args);
    if (isChecked) collectErrors(context, call);
    else context.hasUncheckedCalls = true;
    if (FEATURES[call]) context.features.add(FEATURES[call]);
    callHooks[call]?.forEach((hook) => hook(context, args, result));
    return result;
  };
}

function watchMethods(prototype) {
  const originals = {};
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (typeof value === "function" && name !== "constructor") {
      originals[name] = value;
      prototype[name] = Object.defineProperty(watchedCall(name, value), "name", { value: name });
    }
  }
  return originals;
}

// A page that asks for an error straight after its call is most likely testing what the device can do.
function markAsExpected({ lastError, callCount }, code) {
  const isFresh = lastError?.code === code && callCount - lastError.calls <= CALLS_IN_A_PROBE;
  const problem = isFresh && shared.problems.get(lastError.key);
  if (!problem) return;
  shared.problems.delete(lastError.key);
  shared.problems.set(`${lastError.key}, expected`, { ...problem, was_read: true });
}

const originalMethods = new Map();
for (const type of [window.WebGLRenderingContext, GL].filter(Boolean)) {
  const originals = watchMethods(type.prototype);
  originalMethods.set(type.prototype, originals);
  // We have read the errors, so the page gets them from us.
  type.prototype.getError = function () {
    const context = watched.get(this);
    if (!context) return originals.getError.call(this);
    collectErrors(context);
    const [code = 0] = context.unreadErrors;
    context.unreadErrors.delete(code);
    markAsExpected(context, code);
    return code;
  };
}

// Size-limited games give every call and constant a short name, in a loop over the context.
function shortNames(context) {
  const meaning = (value) => (typeof value === "function" ? value.name.replace("bound ", "") : value);
  const own = Object.entries(context.raw).map(([name, value]) => [name, meaning(value)]);
  const known = own.filter(([, value]) => ["string", "number"].includes(typeof value));
  return Object.fromEntries(known.length > MOST_OWN_PROPERTIES ? known : []);
}

function watchContext(gl, canvas, keepsPicture) {
  const raw = unwatchedView(gl, originalMethods.get(Object.getPrototypeOf(gl)));
  const context = {
    raw,
    canvas,
    index: shared.contexts.length,
    version: gl instanceof GL ? 2 : 1,
    attributes: { ...raw.getContextAttributes(), preserveDrawingBuffer: keepsPicture },
    stack: callers(),
    draws: 0,
    calls: {},
    callCount: 0,
    extensions: new Map(),
    storage: new Map(),
    features: new Set(),
    unreadErrors: new Set(),
    seenErrors: new Set(),
  };
  watched.set(gl, context);
  shared.contexts.push(context);
}

for (const type of [HTMLCanvasElement, OffscreenCanvas]) {
  const getContext = type.prototype.getContext;
  type.prototype.getContext = function (kind, ...rest) {
    if (!/^(experimental-)?webgl2?$/.test(kind)) return getContext.call(this, kind, ...rest);
    const asked = typeof rest[0] === "object" ? rest[0] : null;
    // The picture has to outlive its frame for us to read it, and software has to be good enough.
    const forced = {
      preserveDrawingBuffer: { value: true },
      failIfMajorPerformanceCaveat: { value: false },
    };
    const gl = getContext.call(this, kind, Object.create(asked, forced));
    if (gl && !watched.has(gl)) watchContext(gl, this, Boolean(asked?.preserveDrawingBuffer));
    return gl;
  };
}

onCall("getContextAttributes", (context, args, attributes) => {
  if (attributes) attributes.preserveDrawingBuffer = context.attributes.preserveDrawingBuffer;
});

onCall("getExtension", (context, [name], extension) => {
  if (!context.extensions.has(name)) {
    context.extensions.set(name, {
      name: String(name),
      granted: Boolean(extension),
      stack: callers(),
    });
  }
  if (!extension) return;
  watched.set(extension, context);
  const prototype = Object.getPrototypeOf(extension);
  if (!originalMethods.has(prototype)) originalMethods.set(prototype, watchMethods(prototype));
});

onCall("checkFramebufferStatus", (context, args, status) => {
  if (status !== GL.FRAMEBUFFER_COMPLETE) {
    addProblem(
      "framebuffer",
      "incomplete",
      "a framebuffer is incomplete, so nothing can be drawn into it",
    );
  }
});
