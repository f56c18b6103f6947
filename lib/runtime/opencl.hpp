// The one place that configures Khronos' C++ bindings. OpenCL 1.2 is what every vendor implements.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

namespace xs {

// For the plain C calls of the hot paths.
inline void check_cl(cl_int code, const char* call) {
  if (code != CL_SUCCESS) throw cl::Error(code, call);
}

// CL_QUEUED if the driver does not say.
inline cl_int status_of(const cl::Event& event) {
  cl_int status = CL_QUEUED;
  clGetEventInfo(event(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status;
}

// True once the event's command has completed or failed.
inline bool has_ended(const cl::Event& event) { return status_of(event) <= CL_COMPLETE; }

}  // namespace xs
