// The green of an oscilloscope.
void main() {
    gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0);
}
