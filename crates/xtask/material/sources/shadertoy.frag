void mainImage(out vec4 color, vec2 pixel) {
    for (float i; i++ < 3.;) for (float j; j++ < 2.;) color.a++;
    color.r += texture(iChannel0, pixel / iResolution.xy).r + iChannelResolution[0].x;
    color.g += pixel.y + 10. * dFdy(gl_FragCoord.y) + 100. * iTime;
    color.b += texture(iChannel1, vec3(0, 1, 0)).r;
}
