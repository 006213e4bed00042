// A sun that sets over waves.

struct Uniforms {
    resolution: vec2f,
    time: f32,
    target_height: f32, // in pixels, since WebGPU counts rows from the top
}
@group(0) @binding(0) var<uniform> uniforms: Uniforms;

const HORIZON: f32 = 0.4;

fn sat(x: f32) -> f32 { return clamp(x, 0.0, 1.0); }

// Below the horizon, the sky is mirrored in the water.
fn mirror(p_in: vec2f) -> vec2f {
    var p = p_in;
    if (p.y > HORIZON) { return p; }
    p.y = 2.0 * HORIZON - p.y;
    for (var i = 1; i <= 3; i++) {
        p.x += 0.01 * sin(p.y * 40.0 * f32(i) + uniforms.time);
    }
    return p;
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let fragCoord = vec4f(position.x, uniforms.target_height - position.y, position.zw);
    var p = fragCoord.xy / uniforms.resolution;
    let shade = select(0.6, 1.0, p.y > HORIZON);
    p = mirror(p);
    let sun = vec2f(0.5, 0.7 - mod_f32(uniforms.time * 0.02, 0.4));
    var colour = mix(vec3f(1.0, 0.5, 0.2), vec3f(0.1, 0.1, 0.4), sat(2.0 * (p.y - HORIZON)));
    colour = vec3f(colour.rg + sat(1.5 - 12.0 * distance(p, sun)), colour.b);
    return vec4f(colour * shade, 1.0);
}

// GLSL's mod, which differs from % for negative numbers.
fn mod_f32(x: f32, y: f32) -> f32 { return x - y * floor(x / y); }
