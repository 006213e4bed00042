// The points c for which z -> z * z + c stays small, with the rest coloured by how soon they flee.
precision highp float;

uniform vec2 resolution;

const int ROUNDS = 80;
const vec2 CENTRE = vec2(-0.7, 0.0);

void main() {
    vec2 c = CENTRE + 2.8 * (gl_FragCoord.xy - 0.5 * resolution) / resolution.y;
    vec2 z = vec2(0.0);
    vec3 colour = vec3(0.0);
    for (int i = 0; i < ROUNDS; i++) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        if (dot(z, z) > 64.0) {
            // The double logarithm turns the bands of whole rounds into a smooth ramp.
            float flight = float(i) - log2(log2(dot(z, z)));
            colour = 0.5 + 0.5 * cos(0.25 * flight + vec3(3.6, 4.2, 4.8));
            break;
        }
    }
    gl_FragColor = vec4(colour, 1.0);
}
