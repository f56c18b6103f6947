// NVIDIA's compute-sanitizer does not see OpenCL kernels. Preloaded, this library repeats launches through CUDA, where
// it does: the driver's own PTX, with the same grid, the same arguments and copies of the same buffers. With
// XS_MIRROR_HALVE the copies are half as long, which the sanitizer must notice.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <regex>
#include <set>
#include <string>
#include <vector>

#include "bench/peer_library.hpp"
#include "runtime/opencl.hpp"

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define REAL(name) reinterpret_cast<decltype(&name)>(::dlsym(RTLD_NEXT, #name))

namespace {

constexpr std::size_t kLargestBuffer = std::size_t{32} << 20U;

using Argument = std::vector<unsigned char>;  // empty for local memory

class Mirror {
 public:
  void add_buffer(cl_mem buffer) {
    const std::lock_guard lock(mutex_);
    buffers_.insert(buffer);
  }

  void set(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
    const std::lock_guard lock(mutex_);
    const auto* bytes = static_cast<const unsigned char*>(value);
    arguments_[kernel][index] = value != nullptr ? Argument(bytes, bytes + size) : Argument();
  }

  void repeat(const cl::CommandQueue& queue, const cl::Kernel& kernel, std::size_t items, std::size_t group) {
    const std::lock_guard lock(mutex_);
    const auto program = kernel.getInfo<CL_KERNEL_PROGRAM>();
    Module& module = modules_[program()];
    const std::string name = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>();
    if (module.program() == nullptr) module = {program, load(program)};
    // One launch for each grid is enough, and keeps the run short.
    if (module.handle == nullptr || !module.grids.emplace(name, items).second) return;
    queue.finish();
    std::vector<Argument> values;
    std::map<cl_mem, std::uint64_t> copies;
    const bool is_complete = copy_arguments(queue, kernel, values, copies);
    if (is_complete) launch(module.handle, name, items / group, group, values);
    for (const auto& [buffer, address] : copies) cuda_.call("cuMemFree_v2", address);
    std::fprintf(stderr, "mirror: %s %s (%s)\n", is_complete ? "ran" : "skipped", name.c_str(),
                 program.getBuildInfo<CL_PROGRAM_BUILD_OPTIONS>().at(0).second.c_str());
  }

 private:
  struct Module {
    cl::Program program;  // held, so that its handle means no other
    void* handle = nullptr;
    std::set<std::pair<std::string, std::size_t>> grids{};
  };

  // Null for a program without NVIDIA's own instructions: Oclgrind checks those.
  void* load(const cl::Program& program) {
    const auto binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
    std::string ptx(binary.begin(), binary.end());
    if (ptx.find("mma") == std::string::npos && ptx.find("cp.async") == std::string::npos) return nullptr;
    // OpenCL's offsets and group counts. Only sm_90a allows CUDA as much static shared memory as OpenCL has.
    ptx = std::regex_replace(std::regex_replace(ptx, std::regex(R"(%envreg[0-5]\b)"), "0"), std::regex("%envreg6"),
                             "%nctaid.x");
    ptx = std::regex_replace(ptx, std::regex(R"(\.target sm_90\b)"), ".target sm_90a");
    make_current();
    void* module = nullptr;
    cuda_.call("cuModuleLoadData", &module, ptx.c_str());
    return module;
  }

  void make_current() {
    if (context_ == nullptr) {
      cuda_.call("cuInit", 0U);
      cuda_.call("cuDevicePrimaryCtxRetain", &context_, 0);
    }
    cuda_.call("cuCtxSetCurrent", context_);
  }

  bool copy_arguments(const cl::CommandQueue& queue, const cl::Kernel& kernel, std::vector<Argument>& values,
                      std::map<cl_mem, std::uint64_t>& copies) {
    for (cl_uint index = 0; index < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++index) {
      Argument& value = values.emplace_back(arguments_[kernel()][index]);
      cl_mem buffer = nullptr;
      if (value.empty()) return false;
      if (value.size() == sizeof(cl_mem)) std::memcpy(&buffer, value.data(), sizeof(cl_mem));
      if (!buffers_.contains(buffer)) continue;
      if (!copies.contains(buffer)) {
        const cl::Buffer source(buffer, true);
        if (source.getInfo<CL_MEM_SIZE>() > kLargestBuffer) return false;
        Argument content(source.getInfo<CL_MEM_SIZE>() / (std::getenv("XS_MIRROR_HALVE") != nullptr ? 2 : 1));
        queue.enqueueReadBuffer(source, CL_TRUE, 0, content.size(), content.data());
        make_current();
        cuda_.call("cuMemAlloc_v2", &copies[buffer], content.size());
        cuda_.call("cuMemcpyHtoD_v2", copies[buffer], content.data(), content.size());
      }
      std::memcpy(value.data(), &copies[buffer], sizeof(std::uint64_t));
    }
    return true;
  }

  void launch(void* module, const std::string& name, std::size_t groups, std::size_t group,
              std::vector<Argument>& values) {
    std::vector<void*> addresses;
    for (Argument& value : values) addresses.push_back(value.data());
    make_current();
    void* function = nullptr;
    cuda_.call("cuModuleGetFunction", &function, module, name.c_str());
    cuda_.call("cuLaunchKernel", function, static_cast<unsigned>(groups), 1U, 1U, static_cast<unsigned>(group), 1U, 1U,
               0U, static_cast<void*>(nullptr), addresses.data(), static_cast<void**>(nullptr));
    cuda_.call("cuCtxSynchronize");
  }

  xs::bench::PeerLibrary cuda_{"libcuda.so.1"};
  void* context_ = nullptr;
  std::mutex mutex_;
  std::set<cl_mem> buffers_;
  std::map<cl_kernel, std::map<cl_uint, Argument>> arguments_;
  std::map<cl_program, Module> modules_;
};

Mirror& mirror() {
  static auto* const mirror = new Mirror;
  return *mirror;
}

}  // namespace

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_ptr, cl_int* errcode_ret) {
  cl_mem buffer = REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
  if (buffer != nullptr) mirror().add_buffer(buffer);
  return buffer;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void* arg_value) {
  mirror().set(kernel, arg_index, arg_size, arg_value);
  return REAL(clSetKernelArg)(kernel, arg_index, arg_size, arg_value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
  try {
    if (work_dim == 1 && local_work_size != nullptr)
      mirror().repeat(cl::CommandQueue(command_queue, true), cl::Kernel(kernel, true), *global_work_size,
                      *local_work_size);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mirror: %s\n", error.what());
    std::_Exit(1);
  }
  return REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                                      local_work_size, num_events_in_wait_list, event_wait_list, event);
}
