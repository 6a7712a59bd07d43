#version 330
// RADV computes both sides of so short a branch, which hides the fault.
in vec2 uv;
out vec4 color;

void main() {
    color = vec4(0.0);
    if (gl_FragCoord.x < 9.0) color = vec4(dFdx(uv.x * uv.y));
}
