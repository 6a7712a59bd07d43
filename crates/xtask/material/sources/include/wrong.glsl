/* An error,
   after a comment. */
gl_FragColor = vec4(nothing);
