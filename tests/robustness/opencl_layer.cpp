// The OpenCL functions that the libraries call. The test program exports these, so that the libraries bind to them.
#include <dlfcn.h>

#include "robustness/faulty_driver.hpp"

using xs::test::driver;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define REAL(name)                                                                         \
  [] {                                                                                     \
    static const auto real = reinterpret_cast<decltype(&name)>(::dlsym(RTLD_NEXT, #name)); \
    return real;                                                                           \
  }()
// NOLINTEND(bugprone-macro-parentheses)

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list, const char* options,
                      void(CL_CALLBACK* pfn_notify)(cl_program program, void* user_data), void* user_data) {
  if (driver().refuses()) return CL_OUT_OF_HOST_MEMORY;
  return driver().refuses_to_build()
             ? CL_BUILD_PROGRAM_FAILURE
             : REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_ptr, cl_int* errcode_ret) {
  return driver().create(true, errcode_ret,
                         [&] { return REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret); });
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* errcode_ret) {
  return driver().create(false, errcode_ret,
                         [&] { return REAL(clCreateCommandQueue)(context, device, properties, errcode_ret); });
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint num_devices, const cl_device_id* devices,
                           void(CL_CALLBACK* pfn_notify)(const char* errinfo, const void* private_info, size_t cb,
                                                         void* user_data),
                           void* user_data, cl_int* errcode_ret) {
  if (driver().strikes(xs::test::Fault::exclusive_card)) {
    *errcode_ret = CL_INVALID_DEVICE;
    return nullptr;
  }
  return driver().create(false, errcode_ret, [&] {
    return REAL(clCreateContext)(properties, num_devices, devices, pfn_notify, user_data, errcode_ret);
  });
}

cl_kernel clCreateKernel(cl_program program, const char* kernel_name, cl_int* errcode_ret) {
  return driver().create(false, errcode_ret, [&] { return REAL(clCreateKernel)(program, kernel_name, errcode_ret); });
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices, const cl_device_id* device_list,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* binary_status,
                                     cl_int* errcode_ret) {
  return driver().create(false, errcode_ret, [&] {
    return REAL(clCreateProgramWithBinary)(context, num_devices, device_list, lengths, binaries, binary_status,
                                           errcode_ret);
  });
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* errcode_ret) {
  return driver().create(false, errcode_ret, [&] {
    std::string whole;
    for (cl_uint part = 0; part < count; ++part)
      whole += lengths != nullptr && lengths[part] > 0 ? std::string(strings[part], lengths[part]) : strings[part];
    whole = driver().as_compiled(whole);
    const char* text = whole.c_str();
    return REAL(clCreateProgramWithSource)(context, 1, &text, nullptr, errcode_ret);
  });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                    const cl_event* event_wait_list, cl_event* event) {
  return driver().enqueue({command_queue, {}, false, num_events_in_wait_list, event_wait_list, event}, [&] {
    return REAL(clEnqueueBarrierWithWaitList)(command_queue, num_events_in_wait_list, event_wait_list, event);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
                           size_t dst_offset, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event* event_wait_list, cl_event* event) {
  return driver().enqueue(
      {command_queue, {src_buffer, dst_buffer}, false, num_events_in_wait_list, event_wait_list, event}, [&] {
        return REAL(clEnqueueCopyBuffer)(command_queue, src_buffer, dst_buffer, src_offset, dst_offset, size,
                                         num_events_in_wait_list, event_wait_list, event);
      });
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                           cl_event* event) {
  return driver().enqueue({command_queue, {buffer}, false, num_events_in_wait_list, event_wait_list, event}, [&] {
    return REAL(clEnqueueFillBuffer)(command_queue, buffer, pattern, pattern_size, offset, size,
                                     num_events_in_wait_list, event_wait_list, event);
  });
}

void* clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map, cl_map_flags map_flags,
                         size_t offset, size_t size, cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                         cl_event* event, cl_int* errcode_ret) {
  void* mapped = nullptr;
  const cl_int code = driver().enqueue(
      {command_queue, {buffer}, blocking_map != 0, num_events_in_wait_list, event_wait_list, event}, [&] {
        cl_int result = CL_SUCCESS;
        mapped = REAL(clEnqueueMapBuffer)(command_queue, buffer, blocking_map, map_flags, offset, size,
                                          num_events_in_wait_list, event_wait_list, event, &result);
        return result;
      });
  if (errcode_ret != nullptr) *errcode_ret = code;
  return mapped;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event* event_wait_list, cl_event* event) {
  return driver().enqueue({command_queue, {}, false, num_events_in_wait_list, event_wait_list, event}, [&] {
    return REAL(clEnqueueMarkerWithWaitList)(command_queue, num_events_in_wait_list, event_wait_list, event);
  });
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
  return driver().enqueue({command_queue, {kernel}, false, num_events_in_wait_list, event_wait_list, event}, [&] {
    return REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                                        local_work_size, num_events_in_wait_list, event_wait_list, event);
  });
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read, size_t offset,
                           size_t size, void* ptr, cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                           cl_event* event) {
  return driver().enqueue(
      {command_queue, {buffer}, blocking_read != 0, num_events_in_wait_list, event_wait_list, event}, [&] {
        return REAL(clEnqueueReadBuffer)(command_queue, buffer, blocking_read, offset, size, ptr,
                                         num_events_in_wait_list, event_wait_list, event);
      });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void* mapped_ptr,
                               cl_uint num_events_in_wait_list, const cl_event* event_wait_list, cl_event* event) {
  return driver().enqueue({command_queue, {memobj}, false, num_events_in_wait_list, event_wait_list, event}, [&] {
    return REAL(clEnqueueUnmapMemObject)(command_queue, memobj, mapped_ptr, num_events_in_wait_list, event_wait_list,
                                         event);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write, size_t offset,
                            size_t size, const void* ptr, cl_uint num_events_in_wait_list,
                            const cl_event* event_wait_list, cl_event* event) {
  return driver().enqueue(
      {command_queue, {buffer}, blocking_write != 0, num_events_in_wait_list, event_wait_list, event}, [&] {
        return REAL(clEnqueueWriteBuffer)(command_queue, buffer, blocking_write, offset, size, ptr,
                                          num_events_in_wait_list, event_wait_list, event);
      });
}

cl_int clFinish(cl_command_queue command_queue) {
  if (driver().refuses()) return CL_OUT_OF_RESOURCES;  // without waiting
  return driver().finish(command_queue, REAL(clFinish)(command_queue));
}

cl_int clFlush(cl_command_queue command_queue) {
  driver().last_flushed = command_queue;
  return driver().refuses() ? CL_OUT_OF_RESOURCES : REAL(clFlush)(command_queue);
}

cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name, size_t param_value_size,
                             void* param_value, size_t* param_value_size_ret) {
  return driver().refuses() ? CL_OUT_OF_RESOURCES
                            : REAL(clGetCommandQueueInfo)(command_queue, param_name, param_value_size, param_value,
                                                          param_value_size_ret);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries, cl_device_id* devices,
                      cl_uint* num_devices) {
  return driver().refuses() ? CL_OUT_OF_RESOURCES
                            : REAL(clGetDeviceIDs)(platform, device_type, num_entries, devices, num_devices);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size, void* param_value,
                       size_t* param_value_size_ret) {
  return driver().refuses()
             ? CL_OUT_OF_RESOURCES
             : REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
  if (driver().refuses()) return CL_OUT_OF_RESOURCES;
  const cl_int code = REAL(clGetEventInfo)(event, param_name, param_value_size, param_value, param_value_size_ret);
  if (param_name == CL_EVENT_COMMAND_EXECUTION_STATUS && driver().has_failed(event))
    *static_cast<cl_int*>(param_value) = CL_OUT_OF_RESOURCES;
  return code;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name, size_t param_value_size, void* param_value,
                               size_t* param_value_size_ret) {
  return driver().refuses()
             ? CL_OUT_OF_RESOURCES
             : REAL(clGetEventProfilingInfo)(event, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name, size_t param_value_size,
                          void* param_value, size_t* param_value_size_ret) {
  return driver().refuses() ? CL_OUT_OF_RESOURCES
                            : REAL(clGetKernelArgInfo)(kernel, arg_indx, param_name, param_value_size, param_value,
                                                       param_value_size_ret);
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size, void* param_value,
                       size_t* param_value_size_ret) {
  return driver().refuses()
             ? CL_OUT_OF_RESOURCES
             : REAL(clGetKernelInfo)(kernel, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
                                size_t param_value_size, void* param_value, size_t* param_value_size_ret) {
  if (driver().refuses()) return CL_OUT_OF_RESOURCES;
  const cl_int code =
      REAL(clGetKernelWorkGroupInfo)(kernel, device, param_name, param_value_size, param_value, param_value_size_ret);
  if (driver().hides_local_memory && param_name == CL_KERNEL_LOCAL_MEM_SIZE && param_value != nullptr)
    *static_cast<cl_ulong*>(param_value) = 0;
  return code;
}

cl_int clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name, size_t param_value_size, void* param_value,
                          size_t* param_value_size_ret) {
  return driver().refuses()
             ? CL_OUT_OF_RESOURCES
             : REAL(clGetMemObjectInfo)(memobj, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id* platforms, cl_uint* num_platforms) {
  return driver().refuses() ? CL_OUT_OF_RESOURCES : REAL(clGetPlatformIDs)(num_entries, platforms, num_platforms);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                         void* param_value, size_t* param_value_size_ret) {
  return driver().refuses()
             ? CL_OUT_OF_RESOURCES
             : REAL(clGetPlatformInfo)(platform, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info param_name,
                             size_t param_value_size, void* param_value, size_t* param_value_size_ret) {
  return driver().refuses() ? CL_OUT_OF_RESOURCES
                            : REAL(clGetProgramBuildInfo)(program, device, param_name, param_value_size, param_value,
                                                          param_value_size_ret);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size, void* param_value,
                        size_t* param_value_size_ret) {
  return driver().refuses()
             ? CL_OUT_OF_RESOURCES
             : REAL(clGetProgramInfo)(program, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clReleaseCommandQueue(cl_command_queue command_queue) {
  driver().count(command_queue, -1);
  return REAL(clReleaseCommandQueue)(command_queue);
}

cl_int clReleaseContext(cl_context context) {
  driver().count(context, -1);
  return REAL(clReleaseContext)(context);
}

cl_int clReleaseEvent(cl_event event) {
  driver().count(event, -1);
  return REAL(clReleaseEvent)(event);
}

cl_int clReleaseKernel(cl_kernel kernel) {
  driver().count(kernel, -1);
  return REAL(clReleaseKernel)(kernel);
}

cl_int clReleaseMemObject(cl_mem memobj) {
  driver().count(memobj, -1);
  return REAL(clReleaseMemObject)(memobj);
}

cl_int clReleaseProgram(cl_program program) {
  driver().count(program, -1);
  return REAL(clReleaseProgram)(program);
}

cl_int clRetainCommandQueue(cl_command_queue command_queue) {
  driver().count(command_queue, 1);
  return REAL(clRetainCommandQueue)(command_queue);
}

cl_int clRetainContext(cl_context context) {
  driver().count(context, 1);
  return REAL(clRetainContext)(context);
}

cl_int clRetainEvent(cl_event event) {
  if (driver().strikes(xs::test::Fault::failed_retain)) return CL_OUT_OF_HOST_MEMORY;
  driver().count(event, 1);
  return REAL(clRetainEvent)(event);
}

cl_int clRetainKernel(cl_kernel kernel) {
  driver().count(kernel, 1);
  return REAL(clRetainKernel)(kernel);
}

cl_int clRetainMemObject(cl_mem memobj) {
  driver().count(memobj, 1);
  return REAL(clRetainMemObject)(memobj);
}

cl_int clRetainProgram(cl_program program) {
  driver().count(program, 1);
  return REAL(clRetainProgram)(program);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void* arg_value) {
  if (driver().refuses()) return CL_OUT_OF_RESOURCES;
  if (arg_size == sizeof(cl_mem) && arg_value != nullptr) driver().bind(kernel, arg_value);
  return REAL(clSetKernelArg)(kernel, arg_index, arg_size, arg_value);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memobj, void(CL_CALLBACK* pfn_notify)(cl_mem memobj, void* user_data),
                                        void* user_data) {
  return driver().refuses() ? CL_OUT_OF_HOST_MEMORY
                            : REAL(clSetMemObjectDestructorCallback)(memobj, pfn_notify, user_data);
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event* event_list) {
  return driver().wait({event_list, num_events}, REAL(clWaitForEvents)(num_events, event_list));
}
