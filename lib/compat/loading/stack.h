#ifndef XS_COMPAT_LOADING_STACK_H
#define XS_COMPAT_LOADING_STACK_H

/* Runs `body` on this thread, but on a stack of its own, since the dynamic loader and the constructors that it runs
 * need more than the caller may have. Afterwards errno and the floating-point environment are as they were. */
void run_on_large_stack(void (*body)(void*), void* argument);

#endif
