#include "runtime/error.hpp"

#include <new>

#include "runtime/opencl.hpp"

namespace xs {

std::string describe_cl_code(int code) {
#define XS_NAME_OF(constant) \
  case constant:             \
    return formatted(#constant " ({})", code)
  switch (code) {
    XS_NAME_OF(CL_DEVICE_NOT_FOUND);
    XS_NAME_OF(CL_DEVICE_NOT_AVAILABLE);
    XS_NAME_OF(CL_COMPILER_NOT_AVAILABLE);
    XS_NAME_OF(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    XS_NAME_OF(CL_OUT_OF_RESOURCES);
    XS_NAME_OF(CL_OUT_OF_HOST_MEMORY);
    XS_NAME_OF(CL_BUILD_PROGRAM_FAILURE);
    XS_NAME_OF(CL_MAP_FAILURE);
    XS_NAME_OF(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    XS_NAME_OF(CL_INVALID_VALUE);
    XS_NAME_OF(CL_INVALID_DEVICE);
    XS_NAME_OF(CL_INVALID_CONTEXT);
    XS_NAME_OF(CL_INVALID_COMMAND_QUEUE);
    XS_NAME_OF(CL_INVALID_MEM_OBJECT);
    XS_NAME_OF(CL_INVALID_BINARY);
    XS_NAME_OF(CL_INVALID_BUILD_OPTIONS);
    XS_NAME_OF(CL_INVALID_KERNEL_NAME);
    XS_NAME_OF(CL_INVALID_KERNEL_ARGS);
    XS_NAME_OF(CL_INVALID_WORK_GROUP_SIZE);
    XS_NAME_OF(CL_INVALID_EVENT);
    XS_NAME_OF(CL_INVALID_OPERATION);
    XS_NAME_OF(CL_INVALID_BUFFER_SIZE);
    default:
      return formatted("OpenCL error {}", code);
  }
#undef XS_NAME_OF
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const cl::Error& error) {
    const bool exhausted = error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY;
    return {exhausted ? Status::out_of_memory : Status::driver,
            formatted("{} failed with {}", error.what(), describe_cl_code(error.err()))};
  } catch (const std::bad_alloc&) {
    return {Status::out_of_memory, "out of host memory"};
  } catch (const std::exception& error) {
    return {Status::driver, error.what()};
  }
}

}  // namespace xs
