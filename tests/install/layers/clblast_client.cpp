// A program written for CLBlast. It builds against that library's headers or ours.
#include <clblast.h>
#include <clblast_c.h>

#include <array>

int main() {
  std::array<cl_platform_id, 16> platforms{};
  cl_device_id device = nullptr;
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    if (platform != nullptr && device == nullptr) clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  }
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  std::array<double, 4> values = {1, 2, 3, 4};
  cl_mem a = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values.data(), nullptr);
  cl_mem c = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values.data(), nullptr);
  const auto plain = clblast::Transpose::kNo;
  if (clblast::Gemm(clblast::Layout::kColMajor, plain, plain, 2, 2, 2, 1.0, a, 0, 2, a, 0, 2, 2.0, c, 0, 2, &queue) !=
          clblast::StatusCode::kSuccess ||
      CLBlastDaxpy(4, -1, a, 0, 1, c, 0, 1, &queue, nullptr) != CLBlastSuccess) {
    return 1;
  }
  clEnqueueReadBuffer(queue, c, CL_TRUE, 0, sizeof values, values.data(), 0, nullptr, nullptr);
  return values == std::array<double, 4>{8, 12, 18, 26} && CLBlastClearCache() == CLBlastSuccess ? 0 : 1;
}
