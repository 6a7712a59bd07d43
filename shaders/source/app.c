// An OpenGL program for the tutorial. It needs no window, and its shader has a fault.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stddef.h>

static const char *fragment =
    "void main() {\n"
    "    gl_FragColor = vec4(0.0);\n"
    "    if (gl_FragCoord.x < 5.0) {\n"
    "        float sum = 0.0;\n"
    "        for (float i = 0.0; i < gl_FragCoord.y; i++) sum += sin(i * gl_FragCoord.x);\n"
    "        gl_FragColor = vec4(dFdx(sum));\n"
    "    }\n"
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
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 8, 8);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);

    glViewport(0, 0, 8, 8);
    glUseProgram(glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &fragment));
    glRectf(-1, -1, 1, 1);
    glFinish();
    return glGetError() == GL_NO_ERROR ? 0 : 2;
}
