void main() {
#include "include/wrong.glsl"
}
