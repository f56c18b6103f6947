// The calls in which an OpenCL driver reaches into the process: its start, and its compiler.
#pragma once

#include <functional>

namespace xs {

// Gives `body` the stack that a compiler needs. Afterwards the signal handlers, and this thread's signal stack and
// affinity, are what they were.
void call_compiler(const std::function<void()>& body);

// The same, for calls in which a driver starts its threads. Those get all of the process's cores and a stack that a
// compiler can use, and receive none of the program's signals.
void start_driver(const std::function<void()>& body);

}  // namespace xs
