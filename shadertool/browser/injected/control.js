// What the run calls from outside.

shared.frames.push({
  window,
  document,
  advanceClock,
  finishLoading,
  tickMedia,
  flatCanvases,
  isWaiting,
});

function isGone(frame) {
  try {
    return frame.window.closed || frame.window.document !== frame.document;
  } catch {
    return true; // it has gone on to another origin
  }
}

// A frame that is removed or gets another document runs no more tasks, so we must not wait for it.
async function inEachFrame(action) {
  for (const frame of shared.frames) {
    if (isGone(frame)) continue;
    let isDone = false;
    const work = action(frame).finally(() => (isDone = true));
    do {
      await Promise.race([work, new Promise((resolve) => realTimeout(resolve, 50))]);
    } while (!isDone && !isGone(frame));
  }
}

// The visible part of the largest canvas, from a point where nothing covers it.
function dragPath() {
  const shown = [...document.querySelectorAll("canvas, iframe")].filter((each) =>
    each.checkVisibility(),
  );
  const hasWebgl = (element) => shared.contexts.some((context) => context.canvas === element);
  const area = (element) => element.clientWidth * element.clientHeight;
  const [canvas] = shown.sort((a, b) => hasWebgl(b) - hasWebgl(a) || area(b) - area(a));
  if (!canvas) return [];
  canvas.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const box = canvas.getBoundingClientRect();
  const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  const [width, height] = [
    Math.min(box.right, innerWidth) - left,
    Math.min(box.bottom, innerHeight) - top,
  ];
  const point = ([x, y]) => [Math.round(left + x * width), Math.round(top + y * height)];
  const starts = [
    [0.45, 0.55],
    [0.3, 0.7],
    [0.7, 0.8],
    [0.2, 0.3],
  ];
  const [x, y] =
    starts.find((each) => document.elementFromPoint(...point(each)) === canvas) ?? starts[0];
  return [0, 1, 2, 3].map((step) => point([x + step * 0.06, y - step * step * 0.02]));
}

function report() {
  const indexOfShader = new Map(shared.shaders.map((shader, index) => [shader, index]));
  return {
    contexts: shared.contexts.map((context) => ({
      id: context.canvas.id ?? "",
      version: context.version,
      attributes: Object.fromEntries(
        Object.entries(context.attributes).filter(([, value]) => typeof value === "boolean"),
      ),
      stack: context.stack,
      draws: context.draws,
      extensions: [...context.extensions.values()],
      storage: [...context.storage.values()],
      features: [...context.features],
      short_names: shortNames(context),
    })),
    shaders: shared.shaders,
    programs: shared.programs.map((program) => ({
      context: program.context,
      ok: program.ok,
      log: program.log,
      draws: program.draws,
      stack: program.stack,
      vertex: indexOfShader.get(program.vertex),
      fragment: indexOfShader.get(program.fragment),
      lookups: [...program.lookups.values()],
      uniforms_set: [...program.uniformsSet],
      uniforms_unset: unsetUniforms(program),
      nan_uniforms: [...program.drewWithNan.values()],
    })),
    readings: shared.readings,
    problems: [...shared.problems.values()],
    addresses: [...shared.addresses],
    unwatched: [...shared.unwatched],
  };
}

shared.control ??= {
  async step(milliseconds) {
    shared.now += milliseconds;
    await inEachFrame((frame) => {
      frame.tickMedia();
      return frame.advanceClock(shared.now);
    });
    for (const context of shared.contexts) {
      if (context.hasUncheckedCalls) collectErrors(context);
    }
  },
  settle: () => inEachFrame((frame) => frame.finishLoading()),
  isYetToDraw: () =>
    !shared.contexts.some((context) => context.hasDrawnToCanvas) &&
    shared.frames.some((frame) => frame.isWaiting()),
  setDragging: (isDragging) => void (shared.isDragging = isDragging),
  takePictures,
  dragPath,
  report,
};
