// One colour. The scene file makes it a globe of wires.
precision mediump float;

uniform vec3 ink;

void main() {
    gl_FragColor = vec4(ink, 1.0);
}
