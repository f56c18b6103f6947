// libFuzzer's entry. scripts/fuzz builds it, and names the parser in XS_FUZZ.
#include <cstdint>
#include <cstdlib>

#include "fuzz/parsers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const xs::test::Parser parser = xs::test::parsers().at(std::getenv("XS_FUZZ"));
  parser({reinterpret_cast<const char*>(data), size});
  return 0;
}
