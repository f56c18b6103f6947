// An OpenCL driver changes the state of the process when it starts and when it compiles: LLVM and PoCL install signal
// handlers, for example. These wrappers undo that. The saving of handlers can go when no supported driver installs any;
// the large stacks stay for as long as compilers run inside the process.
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
