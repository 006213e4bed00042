// A sun that sets over waves.
precision highp float;

uniform vec2 resolution;
uniform float time;

#define HORIZON 0.4
#define sat(x) clamp(x, 0.0, 1.0)

// Below the horizon, the sky is mirrored in the water.
void mirror(inout vec2 p) {
    if (p.y > HORIZON) return;
    p.y = 2.0 * HORIZON - p.y;
    for (int i = 1; i <= 3; i++) {
        p.x += 0.01 * sin(p.y * 40.0 * float(i) + time);
    }
}

void main() {
    vec2 p = gl_FragCoord.xy / resolution;
    float shade = p.y > HORIZON ? 1.0 : 0.6;
    mirror(p);
    vec2 sun = vec2(0.5, 0.7 - mod(time * 0.02, 0.4));
    vec3 colour = mix(vec3(1.0, 0.5, 0.2), vec3(0.1, 0.1, 0.4), sat(2.0 * (p.y - HORIZON)));
    colour.rg += sat(1.5 - 12.0 * distance(p, sun));
    gl_FragColor = vec4(colour * shade, 1.0);
}
