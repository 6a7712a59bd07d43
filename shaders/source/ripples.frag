// Rings on a disc, as Shadertoy would run them. The branch splits quads at the disc's edge, so the
// derivative in it reads lanes that never computed `wave`.
void mainImage(out vec4 color, in vec2 pixel) {
    float radius = length(pixel / iResolution.xy - 0.5);
    color = vec4(0.1, 0.1, 0.3, 1.0);
    if (radius < 0.45) {
        float wave = sin(40.0 * radius - iTime) * texture(iChannel0, vec2(radius)).r;
        color.rgb = vec3(smoothstep(-fwidth(wave), fwidth(wave), wave));
    }
}
