#version 330
// With the first guess, the threshold falls between two quads.
in vec2 uv;
uniform sampler2D image;
out vec4 color;

void main() {
    color = vec4(0.0);
    if (uv.x < 0.3) color = texture(image, texelFetch(image, ivec2(gl_FragCoord.xy), 0).rg);
}
