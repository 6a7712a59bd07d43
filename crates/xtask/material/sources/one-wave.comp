#version 450
// It lacks a barrier, which shows only in waves of 32.
layout(local_size_x = 64) in;
buffer Data { uint values[]; };
shared uint tile[64];

void main() {
    tile[gl_LocalInvocationIndex] = values[gl_LocalInvocationIndex];
    values[gl_LocalInvocationIndex] = tile[63 - gl_LocalInvocationIndex];
}
