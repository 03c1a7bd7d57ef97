// Preloaded into a GTK or Qt app. When the suite creates the file WITNESS_START, this imports
// witness.py on the app's own main loop.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

static int start_if_asked(void *unused) {
    (void)unused;
    if (unlink(getenv("WITNESS_START")) != 0) return 1;
    void *python = dlopen("libpython3.11.so.1.0", RTLD_NOW | RTLD_GLOBAL);
    if (!python) return 0;
    ((void (*)(int))dlsym(python, "Py_InitializeEx"))(0);
    ((int (*)(const char *))dlsym(python, "PyRun_SimpleString"))(
        "import os, sys; sys.path.insert(0, os.environ['WITNESS_FOLDER']);"
        "import witness; witness.serve()");
    return 0;
}

__attribute__((constructor)) static void attach(void) {
    unsigned (*every)(unsigned, int (*)(void *), void *) = dlsym(RTLD_DEFAULT, "g_timeout_add");
    if (every) every(200, start_if_asked, NULL);
}
