#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
layout(location = 0) noperspective in vec2 uv;
layout(location = 0, component = 2) noperspective in float beside;
layout(location = 1) flat in ivec2 numbers;
layout(location = 2) flat in dvec3 wide;
layout(location = 4) in mat2 frame;
layout(location = 6) in f16vec2 narrow;
layout(location = 7) in Vertex { centroid vec3 tint; float weights[2]; } vertex;
in float unplaced;
layout(location = 0) out vec4 first;
layout(location = 2) out vec3 third;
layout(location = 3) out ivec4 integers;

void main() {
    first = vec4(uv, beside, wide.z);
    third = vec3(frame[1][0] + unplaced, narrow.y, vertex.tint.b + vertex.weights[1]);
    integers = ivec4(numbers, gl_FrontFacing, 0);
    gl_FragDepth = uv.x;
}
