.type first, @function
first:
    s_mov_b32 s0, 1
    s_endpgm
.type second, @function
second:
    s_mov_b32 s0, 2
    s_endpgm
