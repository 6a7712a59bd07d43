// WebGL 1, with a byte order mark and CRLF: é
#extension GL_OES_standard_derivatives : require
precision mediump float;
#include "include/round.glsl"
varying vec2 uv;
uniform sampler2D texture;
uniform float gain = 2.0;
uniform vec2 bias;

void main() {
    vec4 sample = texture2D(texture, uv);
    gl_FragColor = vec4(sample.rg * gain + bias, round(2.6), dFdx(uv.x));
}
