// Work that the browser does in real time. The clock waits for it.

const LOADING_PATIENCE_MS = 10000;
const unfinished = new Set();
const media = new Set();

function track(promise) {
  const finish = () => unfinished.delete(promise);
  unfinished.add(promise);
  promise.then(finish, finish);
}

// The page gets a promise of its own, so that a rejection it ignores is still reported.
function trackPromises(owner, ...names) {
  for (const name of names) {
    after(owner, name, (self, args, promise) => {
      track(promise);
      return promise.then();
    });
  }
}

function anyEvent(target, ...names) {
  return new Promise((resolve) =>
    names.forEach((name) => target.addEventListener(name, resolve, { once: true })),
  );
}

trackPromises(window, "fetch", "createImageBitmap");
trackPromises(Response.prototype, "arrayBuffer", "blob", "bytes", "json", "text");
trackPromises(Blob.prototype, "arrayBuffer", "text");
trackPromises(HTMLImageElement.prototype, "decode");
trackPromises(BaseAudioContext.prototype, "decodeAudioData");
trackPromises(WebAssembly, "compile", "compileStreaming", "instantiate", "instantiateStreaming");
after(XMLHttpRequest.prototype, "send", (request) => {
  if (request.readyState !== request.DONE) track(anyEvent(request, "loadend"));
});
for (const name of ["readAsArrayBuffer", "readAsDataURL", "readAsText"]) {
  after(FileReader.prototype, name, (reader) => track(anyEvent(reader, "loadend")));
}
afterSetting(HTMLImageElement.prototype, "src", (image) => {
  if (image.loading !== "lazy") track(anyEvent(image, "load", "error"));
});

// A video plays, but stands still on its first frame.
function holdStill(element) {
  element.defaultPlaybackRate = element.playbackRate = 0;
  media.add(element);
}

afterSetting(HTMLMediaElement.prototype, "src", (element) => {
  holdStill(element);
  if (element.preload !== "none") track(anyEvent(element, "loadeddata", "error", "abort"));
});
after(HTMLMediaElement.prototype, "play", (element, args, promise) => {
  holdStill(element);
  track(promise);
  return promise.then();
});
window.addEventListener(
  "loadstart",
  ({ target }) => target instanceof HTMLMediaElement && holdStill(target),
  true,
);

function tickMedia() {
  for (const element of media) {
    if (!element.paused) element.dispatchEvent(new Event("timeupdate"));
  }
}

// Observers of size and visibility are told only when the browser lays the page out.
let awaitsLayout = false;
for (const observer of [ResizeObserver, IntersectionObserver]) {
  after(observer.prototype, "observe", () => void (awaitsLayout = true));
}

// A transition would end in real time, so it ends at once. Its event comes with the next layout.
function finishAnimations() {
  for (const each of document.getAnimations()) {
    const { endTime } = each.effect.getComputedTiming();
    if (each.playState !== "running" || !each.playbackRate || !Number.isFinite(endTime)) continue;
    each.finish();
    awaitsLayout = true;
  }
}

// When the page changes under the resting pointer, the browser says so whenever it likes.
for (const kind of ["pointer", "mouse"]) {
  for (const change of ["over", "out", "enter", "leave", "move"]) {
    const hide = (event) => event.isTrusted && !shared.isDragging && event.stopImmediatePropagation();
    window.addEventListener(kind + change, hide, true);
  }
}

async function finishLoading() {
  const deadline = realNow() + LOADING_PATIENCE_MS;
  finishAnimations();
  do {
    const pause = () => new Promise((resolve) => realTimeout(resolve, 5));
    if (awaitsLayout) {
      awaitsLayout = false;
      track(new Promise((resolve) => realAnimationFrame(() => realTimeout(resolve, 20))));
    }
    await (unfinished.size ? pause() : nextTask());
    await nextTask();
  } while (unfinished.size && realNow() < deadline);
  unfinished.clear();
}
