// For `capture`: reads a texture by drawing it. That works for every format, and gives the black
// that the page's shader gets from an incomplete texture.

const SAMPLERS = new Map(
  ["2D", "Cube", "3D", "2DArray"].flatMap((shape) =>
    [
      ["", ""],
      ["i", "INT_"],
      ["u", "UNSIGNED_INT_"],
    ].map(([prefix, constant]) => {
      const suffix = shape.replace("Array", "_Array").toUpperCase();
      const target = GL[`TEXTURE_${suffix.replace("CUBE", "CUBE_MAP")}`];
      return [GL[`${constant}SAMPLER_${suffix}`], { shape, prefix, target }];
    }),
  ),
);
for (const [name, plain] of [
  ["2D_SHADOW", "2D"],
  ["CUBE_SHADOW", "CUBE"],
  ["2D_ARRAY_SHADOW", "2D_ARRAY"],
]) {
  SAMPLERS.set(GL[`SAMPLER_${name}`], { ...SAMPLERS.get(GL[`SAMPLER_${plain}`]), isShadow: true });
}
const COORDINATES = {
  "2D": "st",
  "3D": "vec3(st, (layer.x + 0.5) / layer.y)",
  "2DArray": "vec3(st, layer.x)",
  Cube: "direction(st * 2.0 - 1.0, layer.x)",
};
const DIRECTION = `vec3 direction(vec2 p, float face) {
  return face < 0.5 ? vec3(1, -p.y, -p.x) : face < 1.5 ? vec3(-1, -p.y, p.x) : face < 2.5 ? vec3(p.x, 1, p.y)
    : face < 3.5 ? vec3(p.x, -1, -p.y) : face < 4.5 ? vec3(p.x, -p.y, 1) : vec3(-p.x, -p.y, -1);
}`;
// The four bytes of a 32-bit number, lowest first. GLSL ES 1.00 has to work them out.
const BYTES_OF = {
  1: `vec4 bytesOf(float value) {
    if (!(abs(value) > 1e-37)) return vec4(0);
    float exponent = floor(log2(abs(value)));
    float scaled = abs(value) * exp2(-exponent);
    if (scaled < 1.0) { scaled *= 2.0; exponent -= 1.0; }
    if (scaled >= 2.0) { scaled *= 0.5; exponent += 1.0; }
    float bits = floor((scaled - 1.0) * 8388608.0);
    exponent += 127.0;
    return vec4(mod(bits, 256.0), mod(floor(bits / 256.0), 256.0),
      floor(bits / 65536.0) + mod(exponent, 2.0) * 128.0, floor(exponent / 2.0) + (value < 0.0 ? 128.0 : 0.0));
  }`,
  2: `vec4 bytesOf(uint value) { return vec4(uvec4(value) >> uvec4(0, 8, 16, 24) & 255u); }
  vec4 bytesOf(int value) { return bytesOf(uint(value)); }
  vec4 bytesOf(float value) { return bytesOf(floatBitsToUint(value)); }`,
};

function readerSources(version, { shape, prefix }) {
  const [start, input, output, lookup] =
    version === 2
      ? ["#version 300 es\n", "in", "out vec4 colour;", "texture"]
      : ["", "attribute", "#define colour gl_FragColor", `texture${shape}`];
  const vertex = `${start}${input} vec2 corner; void main() { gl_Position = vec4(corner, 0, 1); }`;
  const fragment = `${start}precision highp float; precision highp int;
    ${output}
    uniform highp ${prefix}sampler${shape} image; uniform vec2 size, layer; uniform int channel;
    ${DIRECTION} ${BYTES_OF[version]}
    void main() {
      vec2 st = gl_FragCoord.xy / size;
      ${prefix}vec4 texel = ${lookup}(image, ${COORDINATES[shape]}, -8.0);
      colour = channel < 0 ? vec4(texel)
        : bytesOf(channel == 0 ? texel.r : channel == 1 ? texel.g : channel == 2 ? texel.b : texel.a) / 255.0;
    }`;
  return [
    [GL.VERTEX_SHADER, vertex],
    [GL.FRAGMENT_SHADER, fragment],
  ];
}

function readerProgram(context, sampler) {
  const { raw } = context;
  context.readers ??= new Map();
  if (!context.readers.has(sampler)) {
    const program = raw.createProgram();
    for (const [stage, source] of readerSources(context.version, sampler)) {
      const shader = raw.createShader(stage);
      raw.shaderSource(shader, source);
      raw.compileShader(shader);
      raw.attachShader(program, shader);
    }
    raw.bindAttribLocation(program, 0, "corner");
    raw.linkProgram(program);
    context.readers.set(sampler, program);
  }
  return context.readers.get(sampler);
}

function vertexArrayCalls({ raw, version }) {
  if (version === 2) return { create: raw.createVertexArray, bind: raw.bindVertexArray };
  const extension = raw.getExtension("OES_vertex_array_object");
  return {
    create: () => extension.createVertexArrayOES(),
    bind: (array) => extension.bindVertexArrayOES(array),
  };
}

function bindTriangle(context, vertexArrays) {
  const { raw } = context;
  if (context.triangle) return vertexArrays.bind(context.triangle);
  vertexArrays.bind((context.triangle = vertexArrays.create()));
  raw.bindBuffer(GL.ARRAY_BUFFER, raw.createBuffer());
  raw.bufferData(GL.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), GL.STATIC_DRAW);
  raw.enableVertexAttribArray(0);
  raw.vertexAttribPointer(0, 2, GL.FLOAT, false, 0, 0);
}

// Runs `action` with a target of this size and plain state, and then puts the page's state back.
function withOwnTarget(context, width, height, action) {
  const { raw, version } = context;
  const vertexArrays = vertexArrayCalls(context);
  const switches = [
    GL.BLEND,
    GL.CULL_FACE,
    GL.SCISSOR_TEST,
    GL.DITHER,
    ...(version === 2 ? [GL.RASTERIZER_DISCARD] : []),
  ];
  const enabled = switches.filter((each) => raw.isEnabled(each));
  const [program, framebuffer, viewport, mask, vertexArray, buffer, texture] = [
    GL.CURRENT_PROGRAM,
    GL.FRAMEBUFFER_BINDING,
    GL.VIEWPORT,
    GL.COLOR_WRITEMASK,
    GL.VERTEX_ARRAY_BINDING,
    GL.ARRAY_BUFFER_BINDING,
    GL.TEXTURE_BINDING_2D,
  ].map((name) => raw.getParameter(name));
  const readFramebuffer = version === 2 && raw.getParameter(GL.READ_FRAMEBUFFER_BINDING);

  const [target, ownFramebuffer] = [raw.createTexture(), raw.createFramebuffer()];
  raw.bindTexture(GL.TEXTURE_2D, target);
  if (version === 2) raw.texStorage2D(GL.TEXTURE_2D, 1, GL.RGBA8, width, height);
  else raw.texImage2D(GL.TEXTURE_2D, 0, GL.RGBA, width, height, 0, GL.RGBA, GL.UNSIGNED_BYTE, null);
  raw.bindTexture(GL.TEXTURE_2D, texture);
  raw.bindFramebuffer(GL.FRAMEBUFFER, ownFramebuffer);
  raw.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, target, 0);
  enabled.forEach((each) => raw.disable(each));
  raw.viewport(0, 0, width, height);
  raw.colorMask(true, true, true, true);
  bindTriangle(context, vertexArrays);

  const result = action();

  vertexArrays.bind(vertexArray);
  raw.bindBuffer(GL.ARRAY_BUFFER, buffer);
  raw.colorMask(...mask);
  raw.viewport(...viewport);
  enabled.forEach((each) => raw.enable(each));
  raw.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
  if (version === 2) raw.bindFramebuffer(GL.READ_FRAMEBUFFER, readFramebuffer);
  raw.useProgram(program);
  raw.deleteFramebuffer(ownFramebuffer);
  raw.deleteTexture(target);
  return result;
}

// 8-bit texels come as layer, row, column, channel; wider ones as layer, channel, row, column.
function readTexels(context, sampler, unit, { format, width, height, depth }) {
  const { raw } = context;
  const layers = sampler.shape === "Cube" ? 6 : depth;
  const isWide = Boolean(sampler.prefix) || !["8-bit", "compressed"].includes(format);
  const channels = isWide ? [0, 1, 2, 3] : [-1];
  const planeSize = width * height * 4;
  const bytes = new Uint8Array(layers * channels.length * planeSize);
  withOwnTarget(context, width, height, () => {
    const program = readerProgram(context, sampler);
    const uniform = (name) => raw.getUniformLocation(program, name);
    raw.useProgram(program);
    raw.uniform1i(uniform("image"), unit);
    raw.uniform2f(uniform("size"), width, height);
    let at = 0;
    for (let layer = 0; layer < layers; layer++) {
      raw.uniform2f(uniform("layer"), layer, layers);
      for (const channel of channels) {
        raw.uniform1i(uniform("channel"), channel);
        raw.drawArrays(GL.TRIANGLES, 0, 3);
        readPixels(context, width, height, GL.UNSIGNED_BYTE, bytes.subarray(at, (at += planeSize)));
      }
    }
  });
  const number = isWide ? { "": "float32", i: "int32", u: "uint32" }[sampler.prefix] : "uint8";
  return { width, height, layers, number, data: bytes };
}

const TEXTURE_MAX_ANISOTROPY = 0x84fe;

function readTexture(context, sampler, unit) {
  const { raw, version } = context;
  const activeUnit = raw.getParameter(GL.ACTIVE_TEXTURE);
  raw.activeTexture(GL.TEXTURE0 + unit);
  const texture = boundTexture(raw, sampler.target);
  const samplerObject = version === 2 && raw.getParameter(GL.SAMPLER_BINDING);
  const parameter = (name, otherwise) => {
    if (samplerObject) return raw.getSamplerParameter(samplerObject, name);
    return texture ? raw.getTexParameter(sampler.target, name) : otherwise;
  };
  const canBeAnisotropic = [...context.extensions.keys()].some((name) => /anisotropic/i.test(name));
  const known = images.get(texture);
  const image =
    known?.width && known.height && known.depth
      ? known
      : { format: "8-bit", width: 1, height: 1, depth: 1 };
  const settings = {
    shape: sampler.shape,
    wrap: [GL.TEXTURE_WRAP_S, GL.TEXTURE_WRAP_T].map((name) => parameter(name, GL.REPEAT)),
    min_filter: parameter(GL.TEXTURE_MIN_FILTER, GL.NEAREST),
    mag_filter: parameter(GL.TEXTURE_MAG_FILTER, GL.NEAREST),
    is_anisotropic: canBeAnisotropic && parameter(TEXTURE_MAX_ANISOTROPY, 1) > 1,
    has_own_mipmaps: Boolean(image.hasOwnMipmaps),
    compares_otherwise:
      Boolean(sampler.isShadow) && parameter(GL.TEXTURE_COMPARE_FUNC, GL.LEQUAL) !== GL.LEQUAL,
  };
  raw.activeTexture(activeUnit);
  if (sampler.isShadow) raw.bindSampler(unit, plainSampler(context));
  const texels = readTexels(context, sampler, unit, image);
  if (sampler.isShadow) raw.bindSampler(unit, samplerObject);
  return { ...settings, ...texels };
}

// With it, a shadow map gives its depths, and not the result of a comparison.
function plainSampler(context) {
  const { raw } = context;
  context.plainSampler ??= raw.createSampler();
  for (const filter of [GL.TEXTURE_MIN_FILTER, GL.TEXTURE_MAG_FILTER]) {
    raw.samplerParameteri(context.plainSampler, filter, GL.NEAREST);
  }
  return context.plainSampler;
}
