"""What the lints find, fix and stay quiet about, in each dialect."""

# ruff: noqa: E501

import pytest

from shadertool import check, fix
from tests.lint_cases import fixed, found_in, fragment, in_each_dialect, rules_in
from tests.support import write

# Each has exactly one finding. After `=>` comes a piece of the shader once that is fixed.
FAULTS = {
    "undefined-result": """
        r = pow(uv.x - 0.5, 2.0); => pow(abs(uv.x - 0.5), 2.0)
        r = pow(sin(time), 3.0); => (sin(time) * sin(time) * sin(time))
        r = sqrt(cos(time)); => sqrt(max(cos(time), 0.0))
        r = log(fract(x) - 0.5); => log(max(fract(x) - 0.5, 1e-4))
        r = inversesqrt(sin(x));
        r = acos(1.5 * sin(time)); => acos(clamp(1.5 * sin(time), -1.0, 1.0))
        r = asin(2.0 * clamp(x, 0.0, 1.0));
        r = sqrt(-abs(x) - 1.0);
        r = log(0.0);
        r = sqrt(-length(normal));
        r = pow(sin(time * 3.14159), 2.0);
        r = pow(sin(2.0 * 3.14159 * x), 2.0);
        r = pow(dot(normalize(normal), normalize(light)), 16.0);
        vec3 n = normalize(normal); r = sqrt(n.y);
        vec2 p = (2.0 * gl_FragCoord.xy - resolution) / resolution.y; r = sqrt(1.0 - dot(p, p));
        vec2 p = uv; p -= 0.5; p.x = abs(p.x); r = sqrt(p.x) + sqrt(p.y);
        for (int i = 0; i < 4; i++) r += sqrt(float(i) - 1.0);
        for (int i = 0; i < 4; i++) r += log(float(i));
        float square(float v) { return pow(v, 2.0); } || r = square(sin(time));
        float wave(float v) { return sin(v); } || r = sqrt(wave(time));
        float s = sin(time); if (amount > 0.0) r = sqrt(s);
        r = sqrt(smoothstep(0.0, 1.0, x) - 0.5);
        r = sqrt(mix(-1.0, 1.0, uv.x));
        r = sqrt(mod(time, 2.0) - 1.0);
        r = pow(sqrt(sin(time)), 2.0);
        #define ROOT(v) sqrt(v)⏎ || r = ROOT(sin(time)) + ROOT(cos(time));
        r = clamp(x, 1.0, 0.0); => clamp(x, 0.0, 1.0)
    """,
    "index-out-of-range": """
        uniform float a[4]; || for (int i = 0; i <= 4; i++) r += a[i]; => i < 4
        uniform float a[4]; || for (int i = 0; i < 4; i++) r += a[i] - a[i + 1];
        uniform float a[4]; || for (int i = 0; i < 4; i++) r += a[i - 1];
        uniform float a[4]; || for (int i = 4; i > 0; i--) r += a[i];
        uniform float a[4]; || for (int i = 0; i < 3; i++) r += a[2 * i];
        uniform float a[4]; || for (int i = 0; i < 8; i++) { if (r > 1.0) break; r += a[i]; }
        uniform float a[8]; || for (int i = 0; i < 3; i++) for (int j = 0; j < 3; j++) r += a[3 * i + j];
        uniform float a[4]; || for (int i = 0; i < 5; i++) { if (a[i] > x) break; r += 1.0; }
        for (int i = 0; i < 4; i++) r += light[i];
    """,
    "swapped-clamp": """
        r = clamp(0.0, 1.0, x); => clamp(x, 0.0, 1.0)
        r = clamp(-1.0, x * 2.0, 1.0); => clamp(x * 2.0, -1.0, 1.0)
        r = clamp(vec3(0.0), vec3(1.0), light).x; => clamp(light, vec3(0.0), vec3(1.0))
        const float LOW = 0.1, HIGH = 0.9; || r = clamp(LOW, HIGH, x); => clamp(x, LOW, HIGH)
    """,
    "reversed-smoothstep": """
        r = 2.0 * smoothstep(1.0, 0.0, x); => 2.0 * (1.0 - smoothstep(0.0, 1.0, x))
        r = smoothstep(1.0, 0.0, x); r += smoothstep(0.3, 0.2, x); => r += 1.0 - smoothstep(0.2, 0.3, x)
        r = smoothstep(0.5, 0.5, x); => step(0.5, x)
    """,
    "no-effect": """
        vec3 n = normal; normalize(n); r = n.x; => n = normalize(n);
        r == 1.0; => r = 1.0;
        r * 2.0; => r *= 2.0;
        r = x; + amount;
        r = 0.5, 2.0;
        float twice(float v) { return 2.0 * v; } || twice(r); => r = twice(r);
    """,
    "empty-body": """
        if (x > 0.5); { r = 1.0; } => if (x > 0.5) { r = 1.0; }
        if (x > 0.5) r = 1.0; else; r = 2.0; => else r = 2.0;
        for (int i = 0; i < 4; i++); r += 1.0; => i++) r += 1.0;
    """,
    "stray-comma": """
        r = vec3((1.0, 0.5, x)).x; => vec3(1.0, 0.5, x)
        r = length(uv - (0.5, 0.25)); => uv - vec2(0.5, 0.25)
        r = (0.1, 0.2);
    """,
    "loop-never-runs": """
        for (int i = 0; i > 4; i++) r += 1.0; => i < 4
        for (float t = 1.0; t <= 0.0; t -= 0.25) r += t; => t >= 0.0
        for (int i = 4; i < 4; i++) r += 1.0;
        const int N = 4; || for (int i = 0; i == N; i++) r += 1.0;
    """,
    "loop-never-ends": """
        for (int i = 0; i < 4; i--) { r += 1.0; if (r > x) break; } => i++
        for (float t = 1.0; t > 0.0; t += 0.25) r += t; => t -= 0.25
        for (int i = 0; i != 5; i += 2) r += 1.0;
        for (int i = 0; i < 4; i += 0) r += 1.0;
    """,
    "macro-brackets": """
        #define SQ(v) v * v⏎ || r = SQ(x + 1.0); => ((v) * (v))
        #define TAU 2.0 * 3.14⏎ || r = x / TAU + time / TAU; => (2.0 * 3.14)
        #define T time + 1.0⏎ || r = T * 2.0;
        #define T time + 1.0⏎ || r = -T;
        #define T time + 1.0⏎ || r = x - T;
        #define T time + 1.0⏎#define SLOW (T * 0.5)⏎ || r = SLOW;
        #define T time + 1.0⏎#define TWICE(v) (2.0 * v)⏎ || r = TWICE(T);
        #define FIRST(v) v.x⏎ || r = length(FIRST(uv + uv)); => (v).x
        #define PICK x > 0.0 ? 1.0 : 2.0⏎ || r = PICK + 1.0;
    """,
    "lost-write": """
        void dim(float v) { v *= 0.5; } || dim(r); => dim(inout float v)
        void set(in float v) { if (x > 0.0) v = 1.0; else v = 2.0; } || set(r); => set(inout float v)
        void dim(float v) { for (int i = 0; i < 2; i++) v *= 0.5; } || dim(r);
        bool hit(float t) { if (x < t) { t = x; return true; } return false; } || if (hit(r)) r += 1.0;
        void dim(float v) { for (int i = 0; i < 2; i++) v = v * 0.5; } || dim(r);
        void dim(float v) { v *= 0.5; } || dim(1.0);
    """,
    "derivative-in-branch": """
        for (int i = 0; i < 4; i++) { if (r > x) break; r += fwidth(x); }
        for (int i = 0; i < 4; i++) { r += dFdx(x); if (r > x) break; }
        for (int i = 0; i < 4; i++) { if (x > 0.5) continue; r += dFdx(x) + dFdy(x); }
        if (x > 0.5) discard; r = fwidth(x);
        float edge() { if (x > 0.5) return 0.0; return fwidth(x); } || r = edge();
        float edge() { return fwidth(x); } || if (x > 0.5) r = edge();
        void clip() { if (x > 0.5) discard; } || clip(); r = fwidth(x);
        bool far = false; if (x > 0.5) far = true; if (far) r = fwidth(x);
        float near() { return x; } || if (near() > 0.5) r = fwidth(x);
        if (x > 0.5 && fwidth(x) > 0.1) r = 1.0;
        float edge(float v) { return v > 0.5 ? fwidth(x) : 0.0; } || r = edge(x);
        float a = 0.0, b = 0.0; for (int i = 0; i < 4; i++) { a = b; b = a + x; } if (a > 0.5) r = fwidth(x);
    """,
    "unknown-directive": """
        #ifdef A⏎#elifdef B⏎#endif⏎ || r = x; => #elif defined(B)
        #ifdef A⏎#elifndef B⏎#endif⏎ || r = x; => #elif !defined(B)
        #if 0⏎#elseif 1⏎#endif⏎ || r = x; => #elif 1
        #ifdef A⏎#defien B 1⏎#endif⏎ || r = x; => #define B 1
        #ifdef A⏎#warning slow⏎#endif⏎ || r = x;
    """,
    "read-before-set": """
        float sum; sum += x; r = sum; => float sum = 0.0;
        vec2 p; if (x > 0.0) p = uv; r = p.x; => vec2 p = vec2(0.0);
        float last; for (int i = 0; i < 4; i++) { if (x < 0.1) break; last = x; } r = last;
        float d = 0.0, last; for (int i = 0; i < 4; i++) { if (d < 0.1) break; last = d; } r = last;
        void add(out float v) { v += 1.0; } || add(r); => { v = 0.0; v += 1.0; }
        float a; if (x > 0.0) a = 1.0; else if (x < -1.0) a = 2.0; r = a;
        vec2 p; if (x > 0.0) p.x = 1.0; else p = uv; r = p.y;
        float total; || total += x; r = total; => float total = 0.0;
        float g; float inner() { return g; } float outer() { return inner(); } || r = outer();
        float g; || if (x > 0.0) g = 1.0; r = g;
        float g; void idle() { g = 1.0; } || r = g;
        float g; void add(inout float v) { float w = v; v = w + 1.0; } void set() { g = 1.0; } || add(g); set(); r = g;
    """,
    "missing-return": "float f() { if (x > 0.0) return 1.0; } || r = f(); => 1.0; return 0.0; }",
    "integer-division": "r = float(1 / 2); => float(1.0 / 2.0)",
    "division-by-zero": "r = x / 0.0;",
    "unused-variable": """
        float spare = x; => 0.0;⏎    gl_FragColor
        float spare, kept = x; r = kept; => float kept = x;
        float kept = x, spare = 1.0; r = kept; => float kept = x;
    """,
}
QUIET = """
    float g; void set() { g = 1.0; } || if (x > 0.0) set(); r = g;
    float g; void stop() { discard; } void leave() { stop(); } || if (x > 0.0) g = 1.0; else leave(); r = g;
    float a = 0.0, b = amount; for (int i = 0; i < 4; i++) { a = b; b = a; } if (a > 0.5) r = fwidth(x);
    r = pow(x, 2.0) + sqrt(amount) + log(x - 1.0) + acos(amount);
    r = pow(0.5 + 0.5 * sin(time), 2.2) + acos(sin(time)) + asin(clamp(x, -1.0, 1.0));
    r = pow(1.0 - uv.x, 2.0) + sqrt(uv.x * (1.0 - uv.x)) + sqrt(uv.x - uv.x * uv.x);
    float s = sin(time); r = sqrt(s * s) + sqrt(1.0 - s * s) + sqrt(abs(s) - s);
    r = sqrt(sin(time) + cos(time) + 1.5) + sqrt(x - floor(x));
    r = sqrt(sin(uv.x * 3.14159)) + sqrt(cos(uv.x - 0.5)) + sqrt(sin(amount * 3.14159));
    float s = sin(time); if (s > 0.0) r = sqrt(s);
    float s = sin(time); r = s > 0.0 ? sqrt(s) : 0.0;
    float s = sin(time); if (s < 0.0) discard; r = sqrt(s);
    float s = sin(time); if (s < 0.0) s = 0.0; r = sqrt(s);
    float s = sin(time); s = s * 0.5 + 0.5; r = sqrt(s);
    float s = sin(time); if (s > 0.0 && sqrt(s) > 0.5) r = 1.0;
    float s = -1.0; for (int i = 0; i < 4; i++) { if (i > 0) r += sqrt(s); s = 1.0; }
    float s = sin(time); bool lit = s > 0.0; if (lit) r = sqrt(s);
    void lift(inout float v) { v += 1.0; } || float s = sin(time); lift(s); r = sqrt(s);
    float g = -1.0; void lift() { g = 1.0; } || lift(); r = sqrt(g);
    float root(float v) { return sqrt(v); } || float s = sin(time); if (s > 0.0) r = root(s);
    float gap(float a, float b) { return sqrt(b - a); } || r = gap(0.0, 1.0) + gap(2.0, 3.0);
    r = acos(dot(normalize(normal), normalize(light))) + pow(1.0 - dot(normalize(normal), normalize(light)), 5.0);
    vec3 n = normalize(normal); r = sqrt(1.0 - n.y * n.y) + sqrt(dot(n, n)) + sqrt(normalize(vec3(uv, 1.0)).z);
    vec3 n = normalize(normal); r = sqrt(1.0 - n.x * n.x - n.y * n.y) + sqrt(1.0 - dot(n.xy, n.xy));
    r = sqrt(texture2D(map, uv).r - 0.5) + sqrt(length(normal) - 1.0) + sqrt(1.0 - max(x, 0.0));
    r = sqrt(resolution.x / resolution.y - 1.2) + log(gl_FragCoord.x);
    const float K = -1.0; || if (K > 0.0) r = sqrt(K);
    for (int i = 1; i < 4; i++) r += log(float(i)) + sqrt(3.0 - float(i));
    uniform float a[4]; || for (int i = 0; i < 3; i++) r += a[i + 1] + a[3 - i];
    uniform float a[4]; || for (int i = 0; i < 4; i++) if (i < 3) r += a[i + 1];
    uniform float a[4]; || for (int i = 0; i < 4; i++) r += i > 0 ? a[i - 1] : 0.0;
    uniform float a[4]; || for (int i = 0; i < 9; i++) { if (i >= 4) break; r += a[i]; }
    uniform float a[4]; || for (int i = 0; i < 9; i++) { r += a[i]; if (i == 3) break; }
    uniform float a[4]; || for (int i = 0; i < 4; i += 2) r += a[i + 1];
    uniform float a[4]; || for (int i = 0; i < 8; i++) r += a[i / 2] + a[i - i];
    r = clamp(x, 0.0, 1.0) + clamp(0.0, x, amount) + clamp(0.5, 0.0, 1.0) + clamp(1.0, x, 0.5);
    float next() { gl_FragColor = vec4(x); return x; } || next();
    float take(out float v) { v = x; return x; } || take(r);
    #define KEEP(v) v⏎#define LOG(v)⏎ || KEEP(x); if (x > 0.0) LOG(x); r++;
    if (x > 0.5); else r = 1.0;
    if (x > 0.5) { r = 1.0; }; ;
    r = (r += x, r * 2.0); r += 1.0, r *= x;
    #define STEPS 0⏎ || for (int i = 0; i < STEPS; i++) r += 1.0;
    for (int i = 0; i >= 0; i++) { r += 1.0; if (r > x) break; }
    for (int i = 4; i != 0; i--) r += 1.0;
    #define TAU 2.0 * 3.14⏎#define NEG -1.0⏎ || r = x * TAU + TAU / x - TAU + -TAU + x * NEG - NEG;
    #define SQ(v) v * v⏎ || r = SQ(x) + SQ((x + 1.0)) + SQ(x * 2.0) + SQ(-x) + SQ(sin(x + 1.0));
    #define T time + 1.0⏎ || r = x + T - 2.0 + sin(T); if (T > 2.0) r = T;
    #define SET r = 1.0 + x;⏎#define PLUS + 1.0⏎ || SET r = x * 2.0 PLUS;
    float half_of(float v) { v *= 0.5; return v; } || r = half_of(r);
    float twice(float v) { return v *= 2.0; } || r = twice(r);
    float sum(float v) { float s = 0.0; for (int i = 0; i < 2; i++) { s += v; v *= 2.0; } return s; } || r = sum(r);
    float noise(float p) { float s = sin(p); p *= 2.0; s += sin(p); p *= 2.0; return s; } || r = noise(r);
    for (int i = 0; i < 4; i++) { if (amount > 0.5) break; r += fwidth(x); }
    for (int i = 0; i < 4; i++) { if (r > x) break; r += 0.1; } r += fwidth(x);
    for (int i = 0; i < 4; i++) { r += fwidth(x); if (x > 0.5) continue; r += 0.1; }
    r = fwidth(x); if (x > 0.5) discard;
    float cut() { if (x > 0.5) return 0.0; return 1.0; } || r = cut(); r += fwidth(r);
    if (gl_FrontFacing) r = fwidth(x);
    #if 0⏎# notes for later⏎#endif⏎ || r = x;
    float d = 1.0, last; for (int i = 0; i < 8; i++) { if (d < 0.01) break; last = d; d *= x; } r = last;
    float best = 9.0, at; for (int i = 0; i < 4; i++) { float d = x * float(i); if (d < best) { best = d; at = d; } } r = at;
    float k; if (x < 1.0) k = 1.0; else if (x < 2.0) k = 2.0; else if (x >= 2.0) k = 3.0; r = k;
    float pick(int i) { if (i == 0) return x; if (i == 1) return time; if (i == 2) return amount; } || r = pick(1);
    float glow; void march() { for (int i = 0; i < 4; i++) { if (x > 0.5) break; glow = x; } } || march(); r = glow;
    float t; bool hit = x > 0.0; if (hit) t = x; if (hit) r = t;
    struct Hit { float t; vec3 n; }; Hit miss() { Hit h; h.t = -1.0; return h; } || r = miss().t;
    float spare(float v) { float idle; return sqrt(sin(v)); }⏎#define SPARE 1⏎const float PI = 3.14; || r = x;
    r = min(x, 1.0 / 0.0);
"""
NEWER_FAULTS = {
    "loop-never-ends": """
        for (uint i = 3u; i >= 0u; i--) r += 1.0;
        int j = 0; for (int i = 0; i < 4; j++) r += float(j);
        int i; for (i = 0; i < int(amount); i--) r += 1.0;
    """,
    "loop-never-runs": "int i = 0; while (i > 4) { r += 1.0; i++; }",
    "empty-body": "while (r < x); { r += 1.0; }",
    "index-out-of-range": """
        const float a[3] = float[3](1.0, 2.0, 3.0); || for (int i = 0; i <= a.length(); i++) r += a[i];
        uniform float a[4]; || r = a[int(clamp(x, 0.0, 1.0) * 4.0)];
        uniform float a[4]; || for (uint i = 0u; i < 5u; i++) r += a[i];
    """,
    "undefined-result": "r = acosh(fract(x));\nr = atanh(2.0 * sin(x));",
    "derivative-in-branch": """
        while (r < x) r += fwidth(x);
        switch (int(x)) { case 0: r = fwidth(x); break; default: break; }
    """,
}
NEWER_QUIET = """
    uniform float a[4]; || r = a[int(fract(x) * 4.0)] + a[int(x)] + a[int(uv.x * 4.0)] + a[int(x) % 4];
    uniform float a[4]; || for (int i = 0; i < 4; i++) r += a[(i + 1) % 4] + a[(i + 1) & 3] + a[min(i + 1, 3)];
    uniform float a[4]; || for (int i = 0; i < int(amount); i++) r += a[i];
    uniform float a[4]; || for (int i = 0; i < 4; i++) for (int j = i + 1; j < 4; j++) r += a[j];
    uniform float a[4]; || for (int i = 0; i < 4; i++) for (int j = 0; j < i; j++) r += a[j + 1] + a[i - 1];
    uniform float a[4]; || for (int i = 0; i < 8; i++) { r += a[i]; i += 5; }
    for (float t = 0.0; t < 1.0; t += x, r += t);
    for (float t = 0.0; t++ < 4.0;) r += t;
    for (float t = 1.0; t < 9.0; t *= 2.0) r += t;
    float far = 4.0; for (float t = 0.0; t < far; t -= 0.1) { far -= 1.0; r += t; }
    flat in int kind; || if (kind == 0) r = fwidth(x);
    switch (int(amount)) { case 0: if (x > 0.5) break; r = 1.0; default: break; } r += fwidth(x);
"""


def lines(text):
    return [line.strip().replace("⏎", "\n") for line in text.strip().splitlines()]


def cases(table):
    return [(rule, case) for rule, text in table.items() for case in lines(text)]


def is_found_and_fixed(rule, case, dialect):
    case, _, expected = case.partition(" => ")
    source = fragment(case, dialect)
    assert rules_in(source) == [rule], dialect
    if expected:
        assert expected.replace("gl_FragColor", "") in fixed(source), dialect


@pytest.mark.parametrize(("rule", "case"), cases(FAULTS))
def test_a_fault_is_found_and_fixed(rule, case):
    for dialect in ("100", "300es", "330"):
        is_found_and_fixed(rule, case, dialect)


@pytest.mark.parametrize(("rule", "case"), cases(NEWER_FAULTS))
def test_a_fault_that_only_newer_dialects_allow(rule, case):
    for dialect in ("300es", "330"):
        is_found_and_fixed(rule, case, dialect)


@pytest.mark.parametrize("case", lines(QUIET))
def test_sound_code_is_left_alone(case):
    for dialect in ("100", "300es", "330"):
        assert found_in(fragment(case, dialect)) == [], dialect


@pytest.mark.parametrize("case", lines(NEWER_QUIET))
def test_sound_code_of_newer_dialects_is_left_alone(case):
    for dialect in ("300es", "330"):
        assert found_in(fragment(case, dialect)) == [], dialect


def test_glsl_330_converts_a_quotient_without_being_asked():
    assert "x * (1.0 / 2.0)" in fixed(fragment("r = x * (1 / 2);", "330"))
    assert "third = 1.0 / 3.0;" in fixed(fragment("float third = 1 / 3; r = third;", "330"))
    assert rules_in(fragment("int middle = 5 / 2; r = middle;", "330")) == []


@in_each_dialect
@pytest.mark.parametrize(
    ("rule", "body"),
    [
        ("undefined-result", "r = sqrt(sin(time));"),
        ("no-effect", "r == 1.0;"),
        ("read-before-set", "float sum; sum += x; r = sum;"),
        ("unused-variable", "float spare = x;"),
    ],
)
def test_a_branch_that_is_off_is_linted(rule, body, dialect):
    case = f"float same() {{ return x; }} || r = same();\n#ifdef FOG\n{body}\n#endif"
    (finding,) = found_in(fragment(case, dialect))
    assert (finding.rule, finding.line) == (rule, 8)
    assert finding.message.endswith("(with FOG=1)")


def test_a_define_can_break_code_that_is_always_on():
    top = "#ifdef FINE\nconst int N = 5;\n#else\nconst int N = 4;\n#endif\nuniform float a[4];"
    (finding,) = found_in(fragment(f"{top} || for (int i = 0; i < N; i++) r += a[i];", "100"))
    assert (finding.rule, finding.message[-13:]) == ("index-out-of-range", "(with FINE=1)")


def test_a_finding_in_a_branch_that_is_off_joins_the_others_of_its_cause():
    reversed_edges = "r += smoothstep(1.0, 0.0, x);"
    top = f"float same() {{ float r = 0.0; {reversed_edges} return r; }}"
    source = fragment(f"{top} || r = same();\n#ifdef FOG\n{reversed_edges}\n#endif", "100")
    (finding,) = found_in(source)
    assert len(finding.related) == 1
    assert fixed(source).count("1.0 - smoothstep(0.0, 1.0, x)") == 2


def test_what_every_configuration_has_is_said_once():
    (finding,) = found_in(fragment("r == 1.0;\n#ifdef FOG\nr += 1.0;\n#endif", "100"))
    assert "FOG" not in finding.message


@pytest.mark.parametrize(
    "case",
    [
        "#define N 3\n || \n#if N == 0\nr = 1.0;\n#endif\nr += x / float(N);",
        "#define N 4\nuniform float a[N]; || \n#if N == 1\nr = 1.0;\n#endif\n"
        "for (int i = 0; i < 4; i++) r += a[i];",
        "float fog;\n#ifdef FOG\nfog = x;\n#endif\n#ifdef FOG\nr = fog;\n#endif",
        "void dim(float v) { v *= 0.5;\n#ifdef SHOW\ngl_FragColor = vec4(v);\n#endif\n} || dim(r);",
    ],
)
def test_a_guessed_define_causes_no_finding(case):
    assert found_in(fragment(case, "100")) == []


def test_both_stages_are_linted_under_one_define():
    varying = "#ifdef FOG\nvarying lowp float fog;\n#endif\n"
    write(
        {
            "a.vert": varying + "void main() { gl_Position = vec4(1.0); }",
            "a.frag": varying + "void main() { gl_FragColor = vec4(1.0);\n"
            "#ifdef FOG\ngl_FragColor.a = fog;\n#endif\n}",
        }
    )
    assert [(each.rule, each.path) for each in check(".")] == [("varying-never-written", "a.vert")]


def test_a_fix_is_written_through_a_scripts_escapes():
    code = r"precision highp float;\nuniform float t;\nvoid main() {\n  float s;\n  s += t;\n"
    script = f'const fragmentShader = "{code}  gl_FragColor = vec4(s);\\n}}";\n'
    assert fixed(script, "a.js") == script.replace("float s;", "float s = 0.0;")


def test_a_hole_may_use_what_seems_unused():
    code = "precision highp float; void main() { float d = 0.5; gl_FragColor = vec4(${shade}); }"
    assert rules_in(f"const fragmentShader = `{code}`;", "a.js") == []


def test_no_fix_of_a_lint_is_applied_unasked():
    (finding,) = found_in(fragment("r == 1.0;", "100"))
    assert not finding.fix.safe


def test_a_run_that_repairs_errors_leaves_the_lints_for_the_next():
    repaired = fix("a.frag", source=fragment("float spare; r = amuont;", "100"), unsafe=True).text
    assert repaired == fragment("float spare; r = amount;", "100")
    assert fixed(repaired) == fragment(" r = amount;", "100")


COMPUTED = "float twice = amount * 2.0, more = twice + 1.0; || r = more;"


def test_computed_globals_move_into_main_together():
    text = fixed(fragment(COMPUTED, "100"))
    assert "float twice, more;" in text
    assert "{\n    twice = amount * 2.0;\n    more = twice + 1.0;\n    float r" in text


def test_the_name_that_a_rule_used_to_have_still_covers_it():
    source = fragment(COMPUTED, "100")
    assert rules_in(source) == ["computed-global"]
    assert rules_in(source, ignore=["native-driver"]) == []
    assert rules_in("// shadertool: ignore-file[native-driver]\n" + source) == []
    spare = fragment("const float PI = 3.14; || r = x;", "100")
    assert rules_in(spare, select=["unused-variable"]) == ["unused-global"]


def test_future_names_are_those_that_a_port_would_take():
    case = "float round(float v) { return floor(v + 0.5); } || r = round(x);"
    assert rules_in(fragment(case, "100"), select=["future-name"]) == ["future-name"]
    for dialect in ("300es", "330"):
        assert rules_in(fragment("r = round(x);", dialect), select=["future-name"]) == []
