#version 450
// Reverses each workgroup's part of a buffer, through shared memory. It lacks a barrier.
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { float values[]; };
shared float tile[128];

void main() {
    tile[gl_LocalInvocationIndex] = values[gl_GlobalInvocationID.x];
#ifdef FIXED
    barrier();
#endif
    values[gl_GlobalInvocationID.x] = tile[127 - gl_LocalInvocationIndex];
}
