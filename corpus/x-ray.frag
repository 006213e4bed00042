// For three.js, which sets the precision. Draw it with additive blending.
uniform vec3 tint;
varying float rim;

void main() {
    gl_FragColor = vec4(rim * tint, 1.0);
}
