// A call leaves the process as it was, and works in whatever state it finds the calling thread.
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <cfenv>
#include <csignal>
#include <fstream>
#include <thread>

#include "libxstream_kernel.hpp"
#include "robustness/workloads.hpp"
#include "runtime/quirks/driver_calls.hpp"
#include "support/cores.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

volatile std::sig_atomic_t last_signal = 0;

struct ProcessState {
  ProcessState() {
    for (int signal = 1; signal < NSIG; ++signal) {
      struct sigaction action {};
      ::sigaction(signal, nullptr, &action);
      handlers.push_back(reinterpret_cast<void*>(action.sa_handler));
      sigset_t mask;
      ::pthread_sigmask(SIG_BLOCK, nullptr, &mask);
      is_blocked.push_back(::sigismember(&mask, signal) == 1);
    }
    ::sigaltstack(nullptr, &signal_stack);
  }

  void expect_unchanged() const {
    const ProcessState now;
    EXPECT_EQ(now.handlers, handlers);
    EXPECT_EQ(now.is_blocked, is_blocked);
    EXPECT_EQ(now.signal_stack.ss_sp, signal_stack.ss_sp);
    EXPECT_TRUE(now.cores == cores);
    EXPECT_EQ(now.traps, traps);
    EXPECT_EQ(now.rounding, rounding);
  }

  std::vector<void*> handlers;
  std::vector<bool> is_blocked;
  stack_t signal_stack{};
  CoreSet cores = CoreSet::of_thread();
  int traps = ::fegetexcept(), rounding = std::fegetround();
};

void bind_to_one_core() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(::sched_getcpu(), &one);
  ASSERT_EQ(::sched_setaffinity(0, sizeof one, &one), 0);
}

// As a Fortran program that is built with -ffpe-trap has them, on the stack of a thread from a pool.
void run_as_awkward_caller(std::function<void()> job) {
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, 64 << 10);
  const auto run = [](void* work) -> void* {
    for (const int signal : {SIGUSR1, SIGUSR2, SIGTERM, SIGXCPU})
      std::signal(signal, [](int got) { last_signal = got; });
    bind_to_one_core();
    ::feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    const ProcessState before;
    (*static_cast<std::function<void()>*>(work))();
    before.expect_unchanged();
    std::raise(SIGUSR1);
    EXPECT_EQ(last_signal, SIGUSR1);
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(::pthread_create(&thread, &attributes, run, &job), 0);
  ::pthread_join(thread, nullptr);
  ::pthread_attr_destroy(&attributes);
}

class Guest : public testing::TestWithParam<std::string> {};

TEST_P(Guest, LeavesAFreshProcessAsItWas) {
  if (!is_child()) return void(rerun({}));
  run_as_awkward_caller([] { EXPECT_TRUE(workloads().at(GetParam())()); });
}

INSTANTIATE_TEST_SUITE_P(Interface, Guest, testing::ValuesIn([] {
                           std::vector<std::string> names;
                           for (const auto& [name, workload] : workloads()) names.push_back(name);
                           return names;
                         }()),
                         [](const auto& info) { return info.param; });

// The compiler folds the first value, and the device computes the others.
TEST(GuestKernel, IgnoresAndKeepsTheModesOfAFreshProcess) {
  if (!is_child()) return void(rerun({"LIBXSTREAM_CACHE=0", "POCL_KERNEL_CACHE=0"}));
  std::vector<double> values = {0, 0, 0, 1, 0x1p-60};
  run_as_awkward_caller([&] {
    std::fesetround(FE_UPWARD);
    std::feclearexcept(FE_ALL_EXCEPT);
    {
      const libxstream::Stream stream;
      const libxstream::DeviceArray<double> array(values, stream);
      const libxstream::Kernel kernel(
          "kernel void odd(global double* x) { x[0] = log(0.0); x[1] = x[3] / x[1]; x[2] = x[3] + x[4]; }", "odd");
      kernel.launch(stream, 1, array.data());
      array.download(values, stream);
    }
    EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    std::fesetround(FE_TONEAREST);
  });
  EXPECT_THAT(values, testing::ElementsAre(-INFINITY, INFINITY, 1, 1, 0x1p-60));
}

void* handler_of(int signal) {
  struct sigaction action {};
  ::sigaction(signal, nullptr, &action);
  return reinterpret_cast<void*>(action.sa_handler);
}

TEST(GuestSignals, StayInAFreshProcessThatHasLoadedTheDriverItself) {
  if (!is_child()) return void(rerun({"LD_PRELOAD=libpocl.so.2"}));
  run_as_awkward_caller([] { const libxstream::Stream stream; });
}

TEST(GuestSignals, ComeBackWhileAFreshProcessStillStartsItsDriver) {
  if (!is_child()) return void(rerun({}));
  std::signal(SIGUSR1, [](int got) { last_signal = got; });
  void* const ours = handler_of(SIGUSR1);
  start_driver([&] {
    const cl::Context context(take_inventory().devices.at(0).handle);
    for (int wait = 0; wait < 5000 && handler_of(SIGUSR1) != ours; ++wait) ::usleep(1000);
    EXPECT_EQ(handler_of(SIGUSR1), ours);
  });
}

// As another thread may do during a compilation, with a library that was loaded after ours.
TEST(GuestSignals, ThatTheProgramInstallsMeanwhileStay) {
  void* library = ::dlopen("libz.so.1", RTLD_NOW);
  ASSERT_NE(library, nullptr);
  void* const late = ::dlsym(library, "zlibVersion");
  call_compiler([&] { std::signal(SIGURG, reinterpret_cast<void (*)(int)>(late)); });
  EXPECT_EQ(reinterpret_cast<void*>(std::signal(SIGURG, SIG_DFL)), late);
}

// One buffer is live at a time, and in between the program needs the room itself.
TEST(GuestMemory, OfAFreshProcessUnderAnAddressLimitFollowsWhatIsLive) {
  if (device().info().kind != DeviceKind::cpu) GTEST_SKIP() << "a GPU's driver reserves addresses at will";
  if (!is_child()) return void(rerun({}));
  constexpr std::size_t kMiB = 1 << 20;
  libxstream_memdev_deallocate(libxstream_memdev_allocate(8));
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit{pages * 4096 + 700 * kMiB, RLIM_INFINITY};
  if (limit.rlim_cur > 8192 * kMiB) GTEST_SKIP() << "a sanitizer holds terabytes";
  ASSERT_EQ(::setrlimit(RLIMIT_AS, &limit), 0);
  for (std::size_t bytes = 10 * kMiB; bytes <= 200 * kMiB; bytes += 10 * kMiB) {
    { const Pinned<char> pinned(bytes, 0); }
    { const libxstream::DeviceArray<char> array(bytes); }
    void* volatile own = std::malloc(400 * kMiB);
    ASSERT_NE(own, nullptr) << bytes;
    std::free(own);
  }
  EXPECT_REFUSED(libxstream_memdev_allocate(900 * kMiB), nullptr, "ulimit -v");
}

TEST(GuestCores, AreThoseOfAFreshProcessThatOpenMpHasBound) {
  const char* cores = std::getenv("XS_TEST_CORES");
  if (cores == nullptr) {
    if (usable_cores() < 2) GTEST_SKIP() << "needs two cores";
    return void(rerun({"OMP_PROC_BIND=true", "XS_TEST_CORES=" + std::to_string(usable_cores())}));
  }
  ASSERT_NE(::dlopen("libgomp.so.1", RTLD_NOW), nullptr);
  ASSERT_EQ(CoreSet::of_thread().count(), 1);
  EXPECT_EQ(usable_cores(), std::atoi(cores));
  const libxstream::Stream stream;
  EXPECT_EQ(CoreSet::of_thread().count(), 1);
  const auto is_elsewhere = [](const std::filesystem::directory_entry& thread) {
    return CoreSet::of_thread(std::stoi(thread.path().filename())) != CoreSet::of_thread();
  };
  EXPECT_TRUE(std::ranges::any_of(std::filesystem::directory_iterator("/proc/self/task"), is_elsewhere))
      << "the driver's threads share the caller's one core";
}

}  // namespace
}  // namespace xs::test
