#include <future>

#include "libxstream_kernel.hpp"
#include "support/device.hpp"
#include "support/process.hpp"
#include "support/random_values.hpp"

namespace xs::test {
namespace {

using libxstream::DeviceArray;
using testing::HasSubstr;
using testing::ThrowsMessage;
using UserKernel = libxstream::Kernel;

constexpr float kPoison = -777;

// With a byte order mark, CRLF, a prototype, const pointers, and its head once more in a comment.
const char* const kScale =
    "\xEF\xBB\xBF// kernel void scale(int) {\r\n"
    "kernel void scale(global const float* const restrict from, float factor, global float* const to);\r\n"
    "kernel void scale(global const float* const restrict from, /* ) { */ float factor,\r\n"
    "                  global float* const to)\r\n"
    "{ to[get_global_id(0)] = from ? factor * from[get_global_id(0)] : factor; }";

void expect_scales(const UserKernel& kernel, std::size_t from_offset, std::size_t to_offset) {
  const libxstream::Stream stream;
  const std::vector<float> values = random_values<float>(400, -1, 1);
  const DeviceArray<float> from(values, stream), to(std::vector(400, kPoison), stream);
  kernel.launch(stream, 256, from.data() + from_offset, 1.7F, to.data() + to_offset);
  std::vector expected(400, kPoison);
  for (std::size_t i = 0; i < 256; ++i) expected[to_offset + i] = 1.7F * values[from_offset + i];
  EXPECT_EQ(contents(to, stream), expected) << from_offset << ' ' << to_offset;
}

TEST(UserKernels, TakePointersAtAnyElementFromManyThreads) {
  const UserKernel kernel(kScale, "scale");
  std::vector<std::future<void>> threads;
  for (const auto& [from, to] : {std::pair{0, 0}, {1, 0}, {0, 3}, {129, 31}}) {
    threads.push_back(std::async(std::launch::async, [&kernel, from = from, to = to] {
      for (int round = 0; round < 20; ++round) expect_scales(kernel, from * (round % 2), to);
    }));
  }
}

TEST(UserKernels, RunOnEverWiderGridsOnSeveralStreamsAtOnce) {
  // One slow work-item, so that the other cores go on to the next stream's launch.
  const UserKernel kernel(R"(kernel void slow(global uint* to, int steps) {
      uint x = get_global_size(0);
      if (get_global_id(0) != 0) return;
      for (int step = 0; step < steps; ++step) x = (x ^ x >> 7) * 69069;
      *to = x;
    })",
                          "slow");
  constexpr int kSteps = 2000000;
  const std::array<libxstream::Stream, 3> streams;
  const DeviceArray<unsigned> to(std::vector(120, 777U), streams[0]);
  streams[0].sync();
  std::vector<unsigned> expected;
  for (unsigned width = 1; width <= to.size(); ++width) {
    kernel.launch_in_groups(streams[width % 3], width, 1, to.data() + width - 1, kSteps);
    if (width % 6 != 0) continue;
    for (const auto& stream : streams) stream.sync();
  }
  for (unsigned width = 1; width <= to.size(); ++width) {
    unsigned& x = expected.emplace_back(width);
    for (int step = 0; step < kSteps; ++step) x = (x ^ x >> 7) * 69069;
  }
  EXPECT_EQ(contents(to, streams[0]), expected);
}

TEST(UserKernels, TakeNullAsNull) {
  const libxstream::Stream stream;
  const DeviceArray<float> to(std::vector(257, kPoison), stream);
  UserKernel(kScale, "scale").launch(stream, 256, nullptr, 2.0F, to.data() + 1);
  std::vector expected(257, 2.0F);
  expected[0] = kPoison;
  EXPECT_EQ(contents(to, stream), expected);
}

TEST(UserKernels, ComeFromTheCacheOnTheNextRun) {
  if (is_child()) return expect_scales(UserKernel(kScale, "scale"), 1, 2);
  const TemporaryFolder cache;
  const std::vector<std::string> settings = {"LIBXSTREAM_CACHE=" + cache.path().string(), "LIBXSTREAM_VERBOSE=2"};
  EXPECT_THAT(rerun(settings).err, HasSubstr("compiled kernel 'scale' for interior pointers"));
  const std::string log = rerun(settings).err;
  EXPECT_THAT(log, HasSubstr("loaded kernel 'scale' for interior pointers"));
  EXPECT_THAT(log, testing::Not(HasSubstr("compiled kernel")));
}

TEST(UserKernels, KeepLocalMemoryConstantsAndStructsWithInteriorPointers) {
  struct Shift {
    int by;
    char sign;
  };
  const UserKernel kernel(R"(typedef struct { int by; char sign; } Shift;
      __attribute__((reqd_work_group_size(4, 2, 2)))
      kernel void mirror(constant char* bytes, Shift shift, local int* second, global int* out) {
        local int first[SIZE];
        const size_t own = get_local_id(0) + 4 * get_local_id(1) + 8 * get_local_id(2);
        const size_t at = own + 16 * (get_group_id(0) + 2 * get_group_id(1) + 6 * get_group_id(2));
        first[own] = bytes[at];
        second[own] = shift.sign * (int)at;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[at] = first[15 - own] + second[15 - own] + shift.by;
      })",
                          "mirror", "-DSIZE=16");
  const libxstream::Stream stream;
  const std::vector<int> numbers = random_values(195, -128, 127);
  const DeviceArray<char> bytes(std::vector<char>(numbers.begin(), numbers.end()), stream);
  const DeviceArray<int> out(std::vector(193, -1), stream);
  const libxstream::LocalMemory local{16 * sizeof(int)};

  kernel.launch(stream, {8, 6, 4}, bytes.data() + 3, Shift{1000, -1}, local, out.data() + 1);

  std::vector expected(193, -1);
  for (int at = 0; at < 192; ++at) expected[at + 1] = numbers[3 + (at ^ 15)] - (at ^ 15) + 1000;
  EXPECT_EQ(contents(out, stream), expected);
  EXPECT_THAT(
      [&] {
        kernel.launch_in_groups(stream, {8, 6, 4}, {8, 2, 2}, bytes, Shift{}, local, out);
      },
      ThrowsMessage<libxstream::Error>(HasSubstr("requires groups of 4x2x2")));
  EXPECT_THAT(
      [&] {
        kernel.launch(stream, {8, 6, 4}, bytes, Shift{}, libxstream::LocalMemory{1U << 30U}, out);
      },
      ThrowsMessage<libxstream::Error>(HasSubstr("bytes of local memory, not 1073741824")));
}

TEST(UserKernels, MadeByMacrosTakeInteriorPointersUnlessTheyHaveLocalVariables) {
  const std::string alone = R"(
      #define HEAD(name) kernel void name##_float(global const float* from, float factor, global float* to)
      HEAD(scale) { to[get_global_id(0)] = factor * from[get_global_id(0)]; })";
  const std::string source = alone + R"(
      HEAD(share) { local float all[4]; all[get_local_id(0) % 4] = factor; barrier(CLK_LOCAL_MEM_FENCE); *to = all[1]; })";
  expect_scales(UserKernel(alone, "scale_float"), 5, 7);
  const cl::Kernel sharing(device().programs().get({"sharing", source, ""}), "share_float");
  if (sharing.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device().info().handle) > 0)
    expect_scales(UserKernel(source, "scale_float"), 5, 7);
  EXPECT_THAT([&] { expect_scales(UserKernel(source, "share_float"), 5, 7); },
              ThrowsMessage<libxstream::Error>(HasSubstr("has local variables")));
}

TEST(UserKernels, MayHaveNoParametersOrLieBesideOneThatHasNone) {
  const std::string source = std::string(kScale) + "kernel void idle(void) {} kernel void lazy() {}";
  const libxstream::Stream stream;
  UserKernel(source, "idle").launch(stream, 1);
  stream.sync();
  expect_scales(UserKernel(source, "scale"), 0, 1);
}

TEST(UserKernels, SeeAChangeInAnIncludedFile) {
  const TemporaryFolder folder;
  const auto build = [&](const std::string& header) {
    static_cast<void>(folder.write("names.h", header));
    UserKernel("#include \"names.h\"\nkernel void NAME(int a) {}", "old", "-I" + folder.path().string());
  };
  build("#define NAME old\n");
  EXPECT_THAT([&] { build("#define NAME fresh\n"); },
              ThrowsMessage<libxstream::Error>(HasSubstr("no kernel 'old'; it has fresh")));
}

TEST(UserKernels, ThatDoNotCompileGiveTheCompilersMessage) {
  libxstream_kernel_t* kernel = nullptr;
  EXPECT_REFUSED(libxstream_kernel_create(&kernel, "kernel void f() { nowhere = 1; }", "f", nullptr),
                 LIBXSTREAM_ERROR_BUILD, "nowhere");
  EXPECT_REFUSED(libxstream_kernel_create(&kernel, "", "f", nullptr), LIBXSTREAM_ERROR_ARGUMENT,
                 "source is null or empty");
  EXPECT_REFUSED(libxstream_kernel_create(&kernel, kScale, nullptr, nullptr), LIBXSTREAM_ERROR_ARGUMENT,
                 "name is null");
  EXPECT_EQ(kernel, nullptr);
}

TEST(UserKernels, RefuseBadLaunchesAndChangeNothing) {
  const UserKernel kernel(kScale, "scale");
  const libxstream::Stream stream;
  const DeviceArray<float> to(std::vector(256, kPoison), stream);
  const float* freed = DeviceArray<float>(256).data();
  const auto expect_refused = [&](const char* text, const libxstream::Range& group, const auto&... arguments) {
    EXPECT_THAT([&] { kernel.launch_in_groups(stream, 1 << 20, group, arguments...); },
                ThrowsMessage<libxstream::Error>(HasSubstr(text)));
  };
  expect_refused("'float* to' of kernel 'scale' is missing", 64, to, 1.0F);
  expect_refused("takes 3 arguments, not 4", 64, to, 1.0F, to, to);
  expect_refused("'float factor' of kernel 'scale' takes 4 bytes, not 8", 64, to, 1.0, to);
  expect_refused("needs a device pointer, not a value", 64, to, 1.0F, 8L);
  expect_refused("not device memory", 64, &kPoison, 1.0F, to);
  expect_refused("was freed", 64, freed, 1.0F, to);
  expect_refused("misaligned", 64, reinterpret_cast<char*>(to.data()) + 2, 1.0F, to);
  expect_refused("no whole number of groups of 7", 7, to, 1.0F, to);
  expect_refused("a group size is 0", 0, to, 1.0F, to);
  expect_refused("cannot run in groups of 1048576", 1 << 20, to, 1.0F, to);
  EXPECT_GE(kernel.max_group_size(), 64);
  const std::size_t one = 1;
  EXPECT_REFUSED(libxstream_kernel_launch(kernel.get(), 4, &one, nullptr, nullptr, 0, nullptr),
                 LIBXSTREAM_ERROR_ARGUMENT, "1 to 3 dimensions");
  EXPECT_REFUSED(libxstream_kernel_destroy(reinterpret_cast<libxstream_kernel_t*>(stream.get())),
                 LIBXSTREAM_ERROR_ARGUMENT, "unknown");
  kernel.launch(stream, 0, to, 2.0F, to);
  EXPECT_THAT(contents(to, stream), testing::Each(kPoison));
}

TEST(OpenClObjects, LetOtherCodeWorkOnAStream) {
  const libxstream::Stream stream;
  const DeviceArray<int> array(std::vector{1, 2, 3, 4}, stream);
  const libxstream::OpenClStream objects = libxstream::opencl_of(stream);
  const libxstream::OpenClMemory place = libxstream::opencl_of(array.data() + 1);
  const cl::Buffer theirs(cl::Context(objects.context, true), CL_MEM_READ_WRITE, 8);
  const cl::CommandQueue queue(objects.queue, true);

  queue.enqueueFillBuffer(theirs, 9, 0, 8);
  queue.enqueueCopyBuffer(theirs, cl::Buffer(place.buffer, true), 0, place.offset, 8);

  EXPECT_THAT(contents(array, stream), testing::ElementsAre(1, 9, 9, 4));
  EXPECT_EQ(objects.device, device().info().handle());
  EXPECT_REFUSED(libxstream_memdev_get_opencl(&place, nullptr, nullptr), LIBXSTREAM_ERROR_ARGUMENT,
                 "not device memory");
}

TEST(OpenClObjects, MemoryIsNotReusedUnderOtherCodesWork) {
  const libxstream::Stream stream;
  const libxstream::OpenClStream objects = libxstream::opencl_of(stream);
  auto array = std::make_unique<DeviceArray<int>>(77777);
  const cl_mem buffer = libxstream::opencl_of(array->data()).buffer;
  cl::UserEvent gate(cl::Context(objects.context, true));
  ASSERT_EQ(clEnqueueBarrierWithWaitList(objects.queue, 1, &gate(), nullptr), CL_SUCCESS);

  array.reset();

  EXPECT_NE(libxstream::opencl_of(DeviceArray<int>(77777).data()).buffer, buffer);
  gate.setStatus(CL_COMPLETE);
}

TEST(OpenClObjects, AUserEventHoldsUpOnlyTheStreamsThatWaitForIt) {
  const UserKernel kernel("kernel void width(global int* to) { if (get_global_id(0) == 0) *to = get_global_size(0); }",
                          "width");
  const libxstream::Stream gated, waiting, free;
  const DeviceArray<int> held(std::vector(2, -1), free), unheld(std::vector(1, -1), free);
  free.sync();
  const libxstream::OpenClStream objects = libxstream::opencl_of(gated);
  cl::UserEvent gate(cl::Context(objects.context, true));
  ASSERT_EQ(clEnqueueBarrierWithWaitList(objects.queue, 1, &gate(), nullptr), CL_SUCCESS);
  const libxstream::Event event;

  kernel.launch_in_groups(gated, 3, 1, held.data());
  event.record(gated);
  event.hold_back(waiting);
  kernel.launch_in_groups(waiting, 2, 1, held.data() + 1);
  kernel.launch_in_groups(free, 4, 1, unheld.data());
  auto result = std::async(std::launch::async, [&] { return contents(unheld, free); });

  EXPECT_EQ(result.wait_for(std::chrono::minutes(1)), std::future_status::ready);
  gate.setStatus(CL_COMPLETE);
  EXPECT_THAT(result.get(), testing::ElementsAre(4));
  EXPECT_THAT(contents(held, waiting), testing::ElementsAre(3, 2));
}

}  // namespace
}  // namespace xs::test
