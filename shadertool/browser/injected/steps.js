// Finds the controls of a page, and works them. The events are made here, so that a control is
// reached even if something covers it, or its panel is closed.

const INTO = " >> ";
const LONGEST_ANSWER_MS = 5000;
const PRESSES = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];
const POINTER_ACTIONS = {
  dblclick: ["dblclick"],
  contextmenu: ["contextmenu"],
  scroll: ["wheel", "mousewheel"],
  hover: ["pointerover", "pointerenter", "mouseover", "mouseenter"],
};
const KEY_EVENTS = ["keydown", "keypress", "keyup"];
const BUTTONS = `button, summary, [role=button], a[href^="#"], a[href^="javascript:"],
  input:is([type=button], [type=submit], [type=image], [type=reset], [type=radio])`;

shared.listeners ??= new WeakMap(); // a target -> [type, listener][]
after(EventTarget.prototype, "addEventListener", (target, [type, listener]) => {
  target ??= window;
  if (!shared.listeners.has(target)) shared.listeners.set(target, []);
  if (listener) shared.listeners.get(target).push([type, listener]);
});

function listenersOf(target, types) {
  const added = (shared.listeners.get(target) ?? []).filter(([type]) => types.includes(type));
  const assigned = types.map((type) => target[`on${type}`]);
  return [...added.map(([, each]) => each.handleEvent ?? each), ...assigned].filter(Boolean);
}

// It starts from the nearest id, so that elements which come and go elsewhere do not shift it.
function selectorOf(element) {
  const root = element.getRootNode();
  const byId = element.id && `#${CSS.escape(element.id)}`;
  if (byId && root.querySelectorAll(byId).length === 1) return byId;
  const tag = CSS.escape(element.localName);
  if (root.querySelectorAll(tag).length === 1) return tag;
  const siblings = [...element.parentNode.children].filter((e) => e.localName === element.localName);
  const own = siblings.length > 1 ? `${tag}:nth-of-type(${siblings.indexOf(element) + 1})` : tag;
  return `${element.parentElement ? selectorOf(element.parentElement) : ":host"} > ${own}`;
}

const insideOf = (element) => element?.shadowRoot ?? element?.contentDocument;

// Each element, with the selectors that lead to its frame or shadow root.
function* allElements(root = document, way = "") {
  for (const element of root.querySelectorAll("*")) {
    yield [element, way];
    const inside = !shared.opened?.has(element) && insideOf(element);
    if (inside) yield* allElements(inside, way + selectorOf(element) + INTO);
  }
}

function elementAt(target) {
  const [first, ...rest] = target.split(INTO);
  const inner = (at, each) => insideOf(at)?.querySelector(each);
  return rest.reduce(inner, document.querySelector(first));
}

// The element and, for the top one of a document, the document and the window that it bubbles to.
function hearers(element) {
  const owner = element.ownerDocument;
  return element === (owner.body ?? owner.documentElement)
    ? [element, owner, owner.defaultView]
    : [element];
}

const hears = (element, ...types) => hearers(element).some((e) => listenersOf(e, types).length);
const isField = (element) => element.matches("input, textarea, select") || element.isContentEditable;

// Each is [action, value], and they come in the order in which they are worth trying.
function waysToUse(element) {
  if (element.disabled) return [];
  if (element.localName === "select") {
    const values = [...element.options].filter((each) => !each.disabled).map((each) => each.value);
    const first = element.querySelector("option[selected]")?.value ?? values[0];
    return [...values.filter((each) => each !== first), first ?? ""].map((e) => ["select", e]);
  }
  if (element.matches("input[type=checkbox]")) return [["click", ""], ["click", "again"]];
  if (element.matches("input[type=color]")) return [["select", "#3080c0"]];
  if (element.matches("input[type=range]")) {
    const [low, high] = [Number(element.min || 0), Number(element.max || 100)];
    return [["select", String(low + (high - low) * 0.3)]];
  }
  if (element.matches(BUTTONS)) return [["click", ""], ...otherPointerActions(element)];
  if (isField(element)) {
    if (element.matches("input[type=number]")) return [["select", element.value]];
    const isText = element.matches("textarea, input:not([type=file], [type=hidden])");
    return isText && hears(element, "input", "keyup") ? [["select", ""]] : [];
  }
  const isClickable = hears(element, "click", "mousedown", "pointerdown") || looksClickable(element);
  return [...(isClickable ? [["click", ""]] : []), ...otherPointerActions(element)];
}

function otherPointerActions(element) {
  const heard = Object.entries(POINTER_ACTIONS).filter(([, types]) => hears(element, ...types));
  return heard.map(([action]) => [action, ""]);
}

// A framework listens at the root, and then only the pointer's shape tells what can be clicked.
function looksClickable(element) {
  const isPointer = (each) => Boolean(each) && getComputedStyle(each).cursor === "pointer";
  return !element.matches("a[href], label") && isPointer(element) && !isPointer(element.parentElement);
}

// A selector may change when the page adds elements, so each control also has a number.
const controlNumbers = new Map();

function findControls() {
  const controls = [];
  const keyListeners = [];
  for (const [element, way] of allElements()) {
    waysToUse(element).forEach(([action, value], rank) => {
      if (!controlNumbers.has(element)) controlNumbers.set(element, controlNumbers.size);
      // A plain element that listens is more often a part of a panel than a control.
      const isPlain = !element.matches(`${BUTTONS}, input, select`);
      const step = [action, way + selectorOf(element), value];
      controls.push([rank + (isPlain ? 1 : 0), controlNumbers.get(element), ...step]);
    });
    if (!isField(element)) {
      keyListeners.push(...hearers(element).flatMap((each) => listenersOf(each, KEY_EVENTS)));
    }
  }
  return { controls, keyListeners: [...new Set(keyListeners.map(String))] };
}

function fire(element, kind, type, details = {}) {
  const view = element.ownerDocument.defaultView;
  const options = { bubbles: true, cancelable: true, composed: true, view, ...details };
  return element.dispatchEvent(new view[kind](type, options));
}

// The first of these points in the element, or else its middle.
function placeIn(element, points = []) {
  const box = element.getBoundingClientRect();
  // A slider in a closed panel has no size, and would divide zero by zero.
  const [x, y] = points[0] ?? [box.width / 2 || 1, box.height / 2 || 1];
  return { clientX: box.left + x, clientY: box.top + y };
}

// The points of a drag in the window. With none given, it goes a little up and to the right.
function pathOn(target, points, moves) {
  const element = elementAt(target);
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  let { left, top, width, height } = element.getBoundingClientRect();
  for (let view = element.ownerDocument.defaultView; view.frameElement; view = view.parent) {
    left += view.frameElement.getBoundingClientRect().left + view.frameElement.clientLeft;
    top += view.frameElement.getBoundingClientRect().top + view.frameElement.clientTop;
  }
  const [from = [width * 0.45, height * 0.55], to = [width * 0.65, height * 0.4]] = points;
  const along = (share) => [left, top].map((e, axis) => e + from[axis] * (1 - share) + to[axis] * share);
  return Array.from({ length: moves + 1 }, (_, move) => along(move / moves));
}

// Why a step of a scenario cannot be taken yet.
function lackOf(action, target, value) {
  let element;
  try {
    element = elementAt(target);
  } catch {
    return `\`${target}\` is not a CSS selector`;
  }
  if (!element) return `no element matches \`${target}\``;
  if (element.disabled) return `\`${target}\` is disabled`;
  if (action === "wait for" && !element.checkVisibility()) return `\`${target}\` is hidden`;
  if (action === "type" && !isField(element)) return `\`${target}\` takes no text`;
  if (action === "select" && !("value" in element)) return `\`${target}\` has no value to set`;
  if (action === "select" && element.options && !optionOf(element, value))
    return `\`${target}\` has no option \`${value}\``;
  return "";
}

const optionOf = ({ options }, name) =>
  [...options].find((each) => each.value === name) ?? [...options].find((e) => e.label === name);

function click(element, value, { points }) {
  for (const type of PRESSES) {
    const place = placeIn(element, points);
    const kind = type.startsWith("pointer") ? "PointerEvent" : "MouseEvent";
    const pointer = { pointerId: 1, pointerType: "mouse", isPrimary: true, detail: 1 };
    fire(element, kind, type, { ...place, ...pointer, buttons: +/down/.test(type) });
  }
}

function keyDetails(chord, codes) {
  const [, modifier, name] = /^(?:(\w+)\+)?(.+)$/.exec(chord);
  const isUpper = /^[A-Z]$/.test(name);
  const prefix = /^[a-z]$/i.test(name) ? "Key" : /^\d$/.test(name) ? "Digit" : "";
  return {
    key: name === "Space" ? " " : name,
    code: prefix ? prefix + name.toUpperCase() : name.replace(/^(Shift|Control|Alt)$/, "$1Left"),
    keyCode: codes[isUpper ? name.toLowerCase() : name] ?? 0,
    ctrlKey: modifier === "Control",
    shiftKey: modifier === "Shift" || isUpper,
    altKey: modifier === "Alt",
  };
}

// The innermost elements that listen. The event bubbles from them to the rest.
function keyTargets() {
  const all = [...allElements()].map(([element]) => element);
  const listening = all.filter((each) => !isField(each) && hears(each, ...KEY_EVENTS));
  return listening.filter((each) => !listening.some((e) => e !== each && each.contains(e)));
}

let releaseKey = () => {};

// The last key stays down for the frame, since a game asks in each frame which keys are down.
function pressKeys(chords, codes) {
  const targets = keyTargets();
  const send = (type, details) => targets.forEach((e) => fire(e, "KeyboardEvent", type, details));
  for (const chord of chords.split(" ")) {
    releaseKey();
    const details = keyDetails(chord, codes);
    send("keydown", details);
    if (details.key.length === 1 || details.key === "Enter") {
      const code = details.key === "Enter" ? 13 : details.key.charCodeAt(0);
      send("keypress", { ...details, keyCode: code, charCode: code });
    }
    releaseKey = () => {
      releaseKey = () => {};
      send("keyup", details);
    };
  }
}

// What the browser does with a wheel that the page lets through.
function scrollAround(element, top) {
  for (let each = element; each; each = each.parentElement) {
    const before = each.scrollTop;
    each.scrollBy({ top, behavior: "instant" });
    if (each.scrollTop !== before) break;
  }
  awaitsLayout = true; // which brings the `scroll` event
}

const ACTIONS = {
  click,
  dblclick: (element) => fire(element, "MouseEvent", "dblclick", placeIn(element)),
  contextmenu: (element) => fire(element, "MouseEvent", "contextmenu", placeIn(element)),
  hover(element, value, { points }) {
    for (const type of [...POINTER_ACTIONS.hover, "pointermove", "mousemove"]) {
      const bubbles = !/enter/.test(type);
      fire(element, "PointerEvent", type, { ...placeIn(element, points), bubbles });
    }
  },
  scroll(element, value, { amount }) {
    const deltaY = amount || 100;
    const details = { ...placeIn(element), deltaY, wheelDeltaY: deltaY * -1.2 };
    if (fire(element, "WheelEvent", "wheel", details) && amount) scrollAround(element, amount);
  },
  focus(element) {
    element.ownerDocument.activeElement?.blur();
    element.focus?.({ preventScroll: true });
  },
  selectText(element) {
    element.focus();
    element.ownerDocument.execCommand("selectAll");
  },
  change: (element) => fire(element, "Event", "change"),
  select(element, value) {
    if (element.options) value = optionOf(element, value)?.value ?? value;
    if (value || element.localName === "select") {
      // The prototype's setter gets past a framework that watches the element's own.
      Reflect.set(Object.getPrototypeOf(element), "value", value, element);
    } else {
      fire(element, "KeyboardEvent", "keyup");
    }
    ["input", "change"].forEach((type) => fire(element, "Event", type));
  },
};

// These would depend on how long ago the pointer was really pressed, or wait for a person.
Element.prototype.requestFullscreen = Element.prototype.requestPointerLock = async () => {};
Element.prototype.webkitRequestFullscreen = Element.prototype.webkitRequestFullScreen = () => {};
window.print = () => {};

// A page that this one writes and then opens, or saves, is run in a frame.
shared.opened ??= new WeakSet();

function openInFrame(address) {
  const frame = document.createElement("iframe");
  frame.style.cssText = "position: fixed; left: 100%; top: 0; width: 400px; height: 300px";
  shared.opened.add(frame);
  document.documentElement.append(frame);
  if (address) {
    const load = async (answer) => {
      const text = await answer.text();
      if (!/<script/i.test(text)) return;
      frame.srcdoc = text;
      await anyEvent(frame, "load");
    };
    track(fetch(address).then(load));
  }
  return frame.contentWindow;
}

const isWritten = (address) => /^(blob:|data:text\/)/.test(address);
window.open = (address = "") => {
  if (!address || address === "about:blank") return openInFrame();
  return isWritten(address) ? openInFrame(address) : null;
};

function follow(link) {
  if (link.localName === "a" && isWritten(link.href)) openInFrame(link.href);
}

after(HTMLElement.prototype, "click", follow);
after(EventTarget.prototype, "dispatchEvent", (target, [event]) => {
  if (target && event.type === "click") follow(target);
});

let lastTimerBeforeStep = 0;

if (window === window.top) {
  Object.assign(shared.control, {
    findControls,
    countShaders: () => new Set(shared.shaders.map((each) => each.source)).size,
    releaseKey: () => releaseKey(),
    beginStep(name) {
      shared.step = name;
      shared.readingsInStep = 0;
      shared.contexts.forEach((context) => (context.calls = {}));
      shared.notesLeft = NOTES_PER_STEP;
      lastTimerBeforeStep = lastTimer;
    },
    pathOn,
    lackOf,
    isWaiting: () => shared.frames.some((frame) => frame.isWaiting()),
    isTyping: () => document.activeElement?.matches(":read-write") ?? false,
    act(action, target, value, details) {
      if (action === "key") return pressKeys(value, details.keyCodes);
      const element = elementAt(target);
      shared.hasUsedHidden ||= element?.getBoundingClientRect().width === 0;
      if (element) ACTIONS[action](element, value, details);
    },
    // How far the clock has to move for the timers that this step has set.
    delayOfAnswer() {
      const own = [...timers].filter(([id]) => id > lastTimerBeforeStep);
      const delays = own.map(([, timer]) => Math.max(timer.due - now, 1));
      return Math.max(0, ...delays.filter((each) => each <= LONGEST_ANSWER_MS));
    },
    async awaitSize(width, height) {
      const nextFrame = () => new Promise(realAnimationFrame);
      for (let frames = 0; frames < 60; frames++) {
        if (visualViewport.width <= width && visualViewport.height <= height) break;
        await nextFrame();
      }
      await nextFrame();
      awaitsLayout = true;
    },
  });
}
