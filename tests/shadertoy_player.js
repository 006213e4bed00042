// Plays a Shadertoy project whose channels hold only buffers, in WebGL 2, and gives its last frame.
(passes, common, [width, height], steps) => {
  const canvas = Object.assign(document.createElement("canvas"), {width, height});
  const gl = canvas.getContext("webgl2", {antialias: false});
  gl.getExtension("EXT_color_buffer_float");
  gl.getExtension("OES_texture_float_linear");
  const vertex = `void main() {
    gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID / 2) * 4.0 - 1.0, 0, 1);
  }`;
  const header = `precision highp float; precision highp int;
    #define HW_PERFORMANCE 1
    uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
    uniform vec3 iResolution, iChannelResolution[4];
    uniform float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
    uniform vec4 iMouse, iDate;
    uniform int iFrame;
    out vec4 player_colour;
    void mainImage(out vec4 c, in vec2 p);
    void main() { vec4 c = vec4(0, 0, 0, 1); mainImage(c, gl_FragCoord.xy); player_colour = c; }`;

  function target() {
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, width, height, 0, gl.RGBA, gl.FLOAT, null);
    return texture;
  }

  function link(code) {
    const program = gl.createProgram(), fragment = [header, common, code].join("\n");
    for (const [kind, text] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, "#version 300 es\n" + text);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error("it does not link");
    return program;
  }

  function plugIn(texture, {filter, wrap}) {
    gl.bindTexture(gl.TEXTURE_2D, texture);
    const set = (key, value) => gl.texParameteri(gl.TEXTURE_2D, key, value);
    const plain = filter == "nearest" ? gl.NEAREST : gl.LINEAR;
    set(gl.TEXTURE_MAG_FILTER, plain);
    set(gl.TEXTURE_MIN_FILTER, filter == "mipmap" ? gl.LINEAR_MIPMAP_LINEAR : plain);
    for (const key of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T])
      set(key, wrap == "repeat" ? gl.REPEAT : gl.CLAMP_TO_EDGE);
    if (filter == "mipmap") gl.generateMipmap(gl.TEXTURE_2D);
  }

  const buffers = {}, framebuffer = gl.createFramebuffer();
  for (const pass of passes) {
    pass.program = link(pass.code);
    if (pass.type == "buffer") pass.own = buffers[pass.outputs[0].id] = [target(), target()];
  }
  for (let frame = 0; frame < steps; frame++) {
    for (const {program, inputs, own} of passes) {
      const at = name => gl.getUniformLocation(program, name), time = frame / 60;
      gl.useProgram(program);
      gl.uniform3f(at("iResolution"), width, height, 1);
      gl.uniform1i(at("iFrame"), frame);
      gl.uniform4f(at("iDate"), 2020, 0, 1, 36000 + time);
      const floats = {iTime: time, iTimeDelta: 1 / 60, iFrameRate: 60, iSampleRate: 44100};
      for (const [name, value] of Object.entries(floats)) gl.uniform1f(at(name), value);
      for (let channel = 0; channel < 4; channel++) {
        const input = inputs.find(each => each.channel == channel), read = buffers[input?.id];
        gl.activeTexture(gl.TEXTURE0 + channel);
        if (read) plugIn(read[0], input.sampler); else gl.bindTexture(gl.TEXTURE_2D, null);
        gl.uniform1i(at(`iChannel${channel}`), channel);
        gl.uniform3fv(at(`iChannelResolution[${channel}]`), read ? [width, height, 1] : [0, 0, 0]);
      }
      gl.bindFramebuffer(gl.FRAMEBUFFER, own ? framebuffer : null);
      if (own) gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, own[1], 0);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
      own?.reverse();
    }
  }
  const pixels = new Uint8Array(width * height * 4);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  gl.getExtension("WEBGL_lose_context").loseContext();
  return [...pixels];
}
