// Lifts each point of a line by the loudness of one frequency.
uniform mat4 modelViewProjection;
attribute vec3 position;
attribute float level;

void main() {
    gl_Position = modelViewProjection * vec4(position + vec3(0.0, level, 0.0), 1.0);
}
