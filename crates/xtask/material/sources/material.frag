#version 330 core
// OpenGL allows samplers in structs. Nothing writes alpha.
struct Material { sampler2D diffuse; float gain; };
uniform Material material;
out vec4 color;

void main() {
    color.rgb = texelFetch(material.diffuse, ivec2(gl_FragCoord.xy), 0).rgb * material.gain;
}
