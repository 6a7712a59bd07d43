// A frame of 500 draws for the viewer's benchmark: overlapping discs, each with a loop and a discard.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stddef.h>

enum { WIDTH = 1280, HEIGHT = 720, DRAWS = 500 };

static const char *fragment =
    "uniform vec4 disc;\n"
    "void main() {\n"
    "    vec2 at = (gl_FragCoord.xy - disc.xy) / disc.z;\n"
    "    float ring = 0.0;\n"
    "    for (float i = 1.0; i < 2.0 + 6.0 * dot(at, at); i++) ring += sin(i * 9.0 * length(at)) / i;\n"
    "    float edge = fwidth(ring);\n"
    "    if (dot(at, at) > 1.0) discard;\n"
    "    gl_FragColor = vec4(0.5 + 0.5 * cos(disc.w + 0.4 * ring + vec3(0, 2, 4)) - 0.3 * edge, 1);\n"
    "}\n";

int main(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API)) return 2;
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
    if (!eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) return 2;

    GLuint framebuffer, target;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(1, &target);
    glBindRenderbuffer(GL_RENDERBUFFER, target);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, WIDTH, HEIGHT);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
    glViewport(0, 0, WIDTH, HEIGHT);
    glOrtho(0, WIDTH, 0, HEIGHT, -1, 1);
    glClearColor(0.05f, 0.06f, 0.1f, 1);
    glClear(GL_COLOR_BUFFER_BIT);

    GLuint program = glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &fragment);
    glUseProgram(program);
    for (int i = 0; i < DRAWS; i++) {
        float x = i * 467 % WIDTH, y = i * i * 31 % HEIGHT, radius = 12 + i * 7 % 40;
        glUniform4f(glGetUniformLocation(program, "disc"), x, y, radius, i * 0.37f);
        glRectf(x - radius, y - radius, x + radius, y + radius);
    }
    glFinish();
    return glGetError() == GL_NO_ERROR ? 0 : 2;
}
