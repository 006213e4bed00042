// Takes the picture of each canvas.

const flatCanvases = new Set(); // those with a 2D or a bitmap context

after(HTMLCanvasElement.prototype, "getContext", (canvas, [kind], context) => {
  if (context && (kind === "2d" || kind === "bitmaprenderer")) flatCanvases.add(canvas);
});

// Some engines copy what WebGL drew to a 2D canvas, and then clear their own.
shared.copies ??= new WeakSet();
after(CanvasRenderingContext2D.prototype, "drawImage", ({ canvas }, [source]) => {
  const hasDrawn = (context) => context.canvas === source && context.drawsSinceClear;
  if (shared.contexts.some(hasDrawn)) shared.copies.add(canvas);
});

// What a browser does between frames, and does not do now that the drawing buffer is preserved.
function discardLastFrame({ raw, version }) {
  const switches = [GL.SCISSOR_TEST, ...(version === 2 ? [GL.RASTERIZER_DISCARD] : [])].filter(
    (each) => raw.isEnabled(each),
  );
  const [colour, depth, stencil, colourMask, depthMask, stencilMask] = [
    GL.COLOR_CLEAR_VALUE,
    GL.DEPTH_CLEAR_VALUE,
    GL.STENCIL_CLEAR_VALUE,
    GL.COLOR_WRITEMASK,
    GL.DEPTH_WRITEMASK,
    GL.STENCIL_WRITEMASK,
  ].map((name) => raw.getParameter(name));
  const set = (colour, depth, stencil, colourMask, depthMask, stencilMask) => {
    raw.clearColor(...colour);
    raw.clearDepth(depth);
    raw.clearStencil(stencil);
    raw.colorMask(...colourMask);
    raw.depthMask(depthMask);
    raw.stencilMaskSeparate(GL.FRONT, stencilMask);
  };
  switches.forEach((each) => raw.disable(each));
  set([0, 0, 0, 0], 1, 0, [true, true, true, true], true, 0xff);
  raw.clear(GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT | GL.STENCIL_BUFFER_BIT);
  set(colour, depth, stencil, colourMask, depthMask, stencilMask);
  switches.forEach((each) => raw.enable(each));
}

function isScissored(raw) {
  if (!raw.isEnabled(GL.SCISSOR_TEST)) return false;
  const [x, y, width, height] = raw.getParameter(GL.SCISSOR_BOX);
  return (
    x > 0 || y > 0 || x + width < raw.drawingBufferWidth || y + height < raw.drawingBufferHeight
  );
}

function beforeDrawing(context, call, args, isDraw) {
  const { raw } = context;
  if (raw.isContextLost() || raw.getParameter(GL.FRAMEBUFFER_BINDING)) return;
  if (context.drawnAt !== shared.now && !context.attributes.preserveDrawingBuffer) {
    if (context.drawnAt !== undefined) discardLastFrame(context);
    context.background = [0, 0, 0, 0];
    context.drawsSinceClear = 0;
  }
  if (call !== "clear") {
    context.drawsSinceClear = (context.drawsSinceClear ?? 0) + 1;
  } else if (args[0] & GL.COLOR_BUFFER_BIT) {
    context.background = [...raw.getParameter(GL.COLOR_CLEAR_VALUE)];
    context.drawsSinceClear = isScissored(raw) ? Infinity : 0;
  }
  context.drawnAt = shared.now;
  context.hasChanged = true;
  context.hasDrawnToCanvas ||= isDraw || call === "blitFramebuffer";
}

// Reads from the framebuffer that is bound for reading, whatever the page has set for packing.
function readPixels({ raw, version }, width, height, type, pixels) {
  const settings = [[GL.PACK_ALIGNMENT, 4]];
  if (version === 2)
    settings.push([GL.PACK_ROW_LENGTH, 0], [GL.PACK_SKIP_PIXELS, 0], [GL.PACK_SKIP_ROWS, 0]);
  const before = settings.map(([name]) => [name, raw.getParameter(name)]);
  const buffer = version === 2 && raw.getParameter(GL.PIXEL_PACK_BUFFER_BINDING);
  if (buffer) raw.bindBuffer(GL.PIXEL_PACK_BUFFER, null);
  settings.forEach((setting) => raw.pixelStorei(...setting));
  raw.readPixels(0, 0, width, height, GL.RGBA, type, pixels);
  before.forEach((setting) => raw.pixelStorei(...setting));
  if (buffer) raw.bindBuffer(GL.PIXEL_PACK_BUFFER, buffer);
  return pixels;
}

function readingFrom({ raw, version }, framebuffer, action) {
  const target = version === 2 ? GL.READ_FRAMEBUFFER : GL.FRAMEBUFFER;
  const bound = raw.getParameter(
    version === 2 ? GL.READ_FRAMEBUFFER_BINDING : GL.FRAMEBUFFER_BINDING,
  );
  raw.bindFramebuffer(target, framebuffer);
  const result = action(target);
  raw.bindFramebuffer(target, bound);
  return result;
}

// The bytes themselves: an image of the canvas would lose the colour where alpha is zero.
function readDrawingBuffer(context) {
  const { drawingBufferWidth: width, drawingBufferHeight: height } = context.raw;
  const bytes = new Uint8Array(width * height * 4);
  readingFrom(context, null, () => readPixels(context, width, height, GL.UNSIGNED_BYTE, bytes));
  return { width, height, bytes };
}

function readFlatCanvas(canvas) {
  const { width, height } = canvas;
  const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  copy.drawImage(canvas, 0, 0);
  return { width, height, bytes: copy.getImageData(0, 0, width, height).data };
}

function base64(bytes) {
  if (bytes.toBase64) return bytes.toBase64();
  let text = "";
  for (let at = 0; at < bytes.length; at += 0x8000)
    text += String.fromCharCode(...bytes.subarray(at, at + 0x8000));
  return btoa(text);
}

async function packed(array) {
  const stream = new Blob([array]).stream().pipeThrough(new CompressionStream("deflate"));
  return base64(new Uint8Array(await new Response(stream).arrayBuffer()));
}

// `data` is left out where nothing was drawn since the last picture.
async function takePictures() {
  const pictures = [];
  for (const context of shared.contexts) {
    const { raw, canvas, index, background = [0, 0, 0, 0], hasDrawnToCanvas = false } = context;
    if (raw.isContextLost() || (context.drawnAt === undefined && !canvas.isConnected)) continue;
    const picture = { context: index, background, hasDrawnToCanvas };
    if (context.hasChanged !== false) {
      const { width, height, bytes } = readDrawingBuffer(context);
      Object.assign(picture, { width, height, data: await packed(bytes) });
    }
    context.hasChanged = false;
    pictures.push(picture);
  }
  for (const canvas of shared.frames.flatMap((frame) => [...frame.flatCanvases])) {
    if (!canvas.isConnected || !canvas.width || !canvas.height) continue;
    try {
      const { width, height, bytes } = readFlatCanvas(canvas);
      const isCopy = shared.copies.has(canvas);
      pictures.push({ id: canvas.id, isCopy, width, height, data: await packed(bytes) });
    } catch {
      shared.unwatched.add("a canvas that holds an image from another site");
    }
  }
  return pictures;
}

// What a page reads back may be its only result.
const READINGS_KEPT = 32; // in each step
const NUMBERS_PER_READING = 4096;

onCall("readPixels", (context, [, , width, height, , , array]) => {
  if (!ArrayBuffer.isView(array) || shared.readingsInStep++ >= READINGS_KEPT) return;
  const stride = Math.ceil(array.length / NUMBERS_PER_READING) | 1; // odd, to meet every channel
  const values = [];
  for (let at = 0; at < array.length; at += stride)
    values.push(Number.isFinite(array[at]) ? array[at] : null);
  shared.readings.push({
    width: width | 0,
    height: height | 0,
    values,
    is_float: array instanceof Float32Array,
    stack: callers(),
  });
});

// Setting the size of a canvas clears it.
for (const type of [HTMLCanvasElement, OffscreenCanvas]) {
  for (const side of ["width", "height"]) {
    afterSetting(type.prototype, side, (canvas) => {
      for (const context of shared.contexts) {
        if (context.canvas === canvas) context.hasChanged = true;
      }
    });
  }
}
