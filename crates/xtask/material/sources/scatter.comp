#version 450
// It races only if `divisor` is more than 1.
layout(local_size_x = 128) in;
layout(push_constant) uniform Push { uint divisor; };
buffer Data { uint values[]; };
shared uint tile[128];

void main() {
    uint lane = gl_LocalInvocationIndex;
    tile[lane / divisor] = lane;
    barrier();
    values[lane] = tile[0];
}
