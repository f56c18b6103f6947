// The Driver API: each block counts bytes in shared memory, and adds its counts to the total with atomics.
#include <GSPar_OpenCL.hpp>
#include <random>

using namespace GSPar::Driver::OpenCL;

// clang-format off
const char* const kSource = GSPAR_STRINGIZE_SOURCE(
  GSPAR_DEVICE_KERNEL void histogram(GSPAR_DEVICE_GLOBAL_MEMORY const unsigned char* bytes, const unsigned long size,
                                     GSPAR_DEVICE_GLOBAL_MEMORY int* counts) {
    GSPAR_DEVICE_SHARED_MEMORY int block_counts[256];
    const size_t thread = gspar_get_thread_id(0), threads = gspar_get_block_size(0);
    for (size_t bin = thread; bin < 256; bin += threads) block_counts[bin] = 0;
    gspar_synchronize_local_threads();
    if (gspar_get_global_id(0) < size) gspar_atomic_add_int(&block_counts[bytes[gspar_get_global_id(0)]], 1);
    gspar_synchronize_local_threads();
    for (size_t bin = thread; bin < 256; bin += threads) gspar_atomic_add_int(&counts[bin], block_counts[bin]);
  }
);
// clang-format on

std::array<int, 256> count_on(Device* device, const std::vector<unsigned char>& bytes) {
  std::array<int, 256> counts{};
  const unsigned long size = bytes.size();
  const std::unique_ptr<MemoryObject> input(device->malloc(bytes)), output(device->malloc(counts));
  const std::unique_ptr<Kernel> kernel(device->prepareKernel(kSource, "histogram"));
  input->copyIn();
  output->copyIn();
  kernel->setParameter(input.get());
  kernel->setParameter(sizeof size, &size);
  kernel->setParameter(output.get());
  kernel->runAsync({size, 0});
  kernel->waitAsync();
  output->copyOut();
  return counts;
}

int main() {
  std::vector<unsigned char> bytes(1000003);
  std::array<int, 256> expected{};
  std::mt19937 random;
  for (unsigned char& byte : bytes) ++expected[byte = static_cast<unsigned char>(random())];

  try {
    Instance* driver = Instance::getInstance();
    driver->init();
    if (driver->getGpuCount() == 0) return 1;
    const bool is_right = count_on(driver->getGpu(0), bytes) == expected;
    std::cout << "the histogram from " << driver->getGpu(0)->getName() << (is_right ? " is right\n" : " is wrong\n");
    return is_right ? 0 : 1;
  } catch (GSPar::GSParException& error) {
    std::cerr << error.getDetails() << ": " << error.what() << '\n';
    return 1;
  }
}
