#version 450
// It races only in a picture that is more than 8 pixels wide.
buffer Data { float values[]; };

void main() {
    values[8 * int(gl_FragCoord.y) + int(gl_FragCoord.x)] = gl_FragCoord.x;
}
