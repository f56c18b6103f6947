#pragma once

#include <gmock/gmock.h>

#include "GSPar.hpp"
#include "support/device.hpp"
#include "support/process.hpp"
#include "support/random_values.hpp"

// The statement throws GSParLib's exception, whose message holds `text`.
#define EXPECT_GSPAR_ERROR(statement, text) \
  EXPECT_THAT([&] { statement; }, testing::ThrowsMessage<GSPar::Driver::OpenCL::Exception>(testing::HasSubstr(text)))

namespace xs::test {

using Instance = GSPar::Driver::OpenCL::Instance;
using MemoryPointer = std::unique_ptr<GSPar::Driver::OpenCL::MemoryObject>;

inline GSPar::Driver::OpenCL::Device* gpu() { return Instance::getInstance()->getGpu(0); }

inline std::size_t bytes_in_use() {
  return device().device_pool().bytes_in_use() + device().pinned_pool().bytes_in_use();
}

}  // namespace xs::test
