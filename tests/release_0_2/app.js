const vertexShader = `attribute vec4 p; varying vec2 at; void main() { at = p.xy; gl_Position = p; }`;
function glow() {
  const fragmentShader = `precision highp float; varying vec2 at; void main() { gl_FragColor = at.xyxy; }`;
  return new Material({ vertexShader, fragmentShader });
}
function haze() {
  const fragmentShader = `precision highp float; varying vec2 at; void main() { gl_FragColor = at.yxxy; }`;
  return new Material({ vertexShader, fragmentShader });
}
