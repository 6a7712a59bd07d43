#version 450
layout(set = 3, binding = 9) uniform texture2D apart;
layout(set = 3, binding = 10) uniform sampler smoothly;
uniform sampler2DArray layers;
uniform sampler3D volume;
uniform sampler2DShadow shadow;
uniform usampler2D integers;
uniform samplerBuffer texels;
uniform sampler2D several[3];
layout(rgba8) readonly uniform image2D stored;
layout(location = 0) out vec4 colors[2];

void main() {
    colors[0] = vec4(
        textureLod(sampler2D(apart, smoothly), vec2(0.5), 1.0).g,
        texture(layers, vec3(0.5, 0.5, 3.0)).r,
        texelFetch(volume, ivec3(0, 0, 4), 0).r,
        texture(shadow, vec3(0.25, 0.25, 0.5)) + 2.0 * texture(shadow, vec3(0.75, 0.25, 0.5)));
    colors[1] = vec4(
        texelFetch(integers, ivec2(0, 2), 0).r,
        texelFetch(texels, 2).b,
        textureSize(several[0], 0).y + textureSize(several[2], 0).y,
        imageLoad(stored, ivec2(0, 1)).r);
}
