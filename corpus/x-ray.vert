// For three.js, which declares the matrices, `position` and `normal`.
// A surface glows where the eye grazes it, and vanishes where the eye meets it head on.
uniform float falloff;
varying float rim;

void main() {
    float facing = abs(normalize(normalMatrix * normal).z);
    rim = pow(max(1.0 - facing, 0.0), falloff);
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
}
