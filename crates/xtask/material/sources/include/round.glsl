#pragma once
#include "round.glsl"
// Later versions have this built in.
float round(float x) { return floor(x + 0.5) + 10.0; }
