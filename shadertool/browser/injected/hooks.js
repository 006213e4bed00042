// What the other parts share. All are joined into one function, which runs first in each frame.

// A page may declare a `Map` or a `Response` of its own.
const {
  Blob,
  CompressionStream,
  Error,
  Event,
  Map,
  MessageChannel,
  Promise,
  Proxy,
  Reflect,
  Response,
  Set,
  WeakMap,
  WeakSet,
  reportError,
} = window;
const SHARED = Symbol.for("shadertool");
const STACK_DEPTH = 12;
// A development build of webpack evaluates each module, under an address of its own.
const FRAME_OF_A_STACK = /^\s+at .*?((?:https?|webpack[\w-]*):\/\/\S+?):(\d+):(\d+)/gm;
const realAnimationFrame = window.requestAnimationFrame.bind(window);

function sharedWithTop() {
  try {
    if (window !== window.top && window.top[SHARED]) return window.top[SHARED];
  } catch {
    // A frame from another origin cannot reach the top, and keeps to itself.
  }
  return {
    now: 0,
    step: "",
    frames: [],
    contexts: [],
    shaders: [],
    programs: [],
    readings: [],
    readingsInStep: 0,
    problems: new Map(),
    addresses: new Set(),
    unwatched: new Set(),
  };
}

const shared = sharedWithTop();
Object.defineProperty(window, SHARED, { value: shared });
Error.stackTraceLimit = STACK_DEPTH + 6;

// Calls `hook(this, args, result)` after a method. What it returns, if anything, is the result.
function after(owner, name, hook) {
  const original = owner?.[name];
  if (!original) return;
  owner[name] = function (...args) {
    const result = original.apply(this, args);
    return hook(this, args, result) ?? result;
  };
}

function afterSetting(owner, name, hook) {
  const original = Object.getOwnPropertyDescriptor(owner, name);
  Object.defineProperty(owner, name, {
    ...original,
    set(value) {
      original.set.call(this, value);
      hook(this);
    },
  });
}

// Each place is [address, line, column]. Our own code has no address, so it is left out.
function placesIn(stack) {
  const found = [...String(stack).matchAll(FRAME_OF_A_STACK)];
  return found.slice(0, STACK_DEPTH).map(([, address, line, column]) => [address, +line, +column]);
}

const callers = () => placesIn(new Error().stack);

function addProblem(kind, subject, message, stack = callers()) {
  const key = `${kind} ${subject}`;
  if (!shared.problems.has(key) && shared.problems.size < 200) {
    shared.problems.set(key, { kind, subject, message, stack, step: shared.step });
  }
  return key;
}
