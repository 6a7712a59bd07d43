#version 450
// blocks.spv is `glslangValidator -V --target-env vulkan1.2 blocks.comp -o blocks.spv`.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint LANES = 4;
layout(constant_id = 1) const int LIGHTS = 2;

struct Light { vec3 color; float power; };
layout(buffer_reference, std430) buffer Numbers { uint at[]; };
layout(push_constant) uniform Push { Numbers pointed; uint stride; float16_t gain; };
layout(set = 1, binding = 5) uniform Scene {
    layout(row_major) mat2x3 rows;
    mat2 columns;
    Light lights[LIGHTS];
} scene;
layout(set = 1, binding = 7, std430) writeonly buffer Results { float results[]; };
shared uint tile[64];

void main() {
    uint lane = gl_LocalInvocationIndex;
    tile[lane * stride] = pointed.at[lane];
    barrier();
    results[lane] = float(subgroupAdd(tile[lane * stride])) + float(gain) * scene.lights[1].power
        + 100.0 * scene.rows[1][lane % 3] + 1000.0 * scene.columns[1][0];
}
