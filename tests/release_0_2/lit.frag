precision highp float;
uniform sampler2D map;
varying vec3 vNormal;
varying vec2 vUv;
void main() { gl_FragColor = texture2D(map, vUv) * vec4(0.6 + 0.4 * vNormal, 0.5); }
