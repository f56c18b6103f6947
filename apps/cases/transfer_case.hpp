#pragma once

#include <array>

#include "cases/case.hpp"
#include "runtime/memory/memory.hpp"

namespace xs::apps {

// What a target holds before a copy is checked.
inline constexpr unsigned char kPoison = 0xFF;

std::vector<unsigned char> random_bytes(std::size_t count);

// Copies and fills of one size. Its arrays are large, so one case serves all the kinds in turn.
class TransferCase : public Case {
 public:
  enum class Kind { pinned_h2d, pinned_d2h, pageable_h2d, pageable_d2h, d2d, fill };
  static constexpr std::array kCopies = {Kind::pinned_h2d, Kind::pinned_d2h, Kind::pageable_h2d, Kind::pageable_d2h,
                                         Kind::d2d};

  // The source lies `margin` bytes into its array, and the target three times as far. The bytes around it must stay.
  TransferCase(Stream& stream, std::size_t bytes, std::size_t margin = 0);

  void set_kind(Kind kind);
  void prefer(const Preference& /*preference*/) override {}  // the driver does the work
  void run() override;
  Check check() override;

  static Cases self_tests(Stream& stream);

 private:
  [[nodiscard]] unsigned char* host();

  std::size_t bytes_, from_, to_;
  Kind kind_ = Kind::d2d;
  std::vector<unsigned char> pattern_, pageable_;
  OwnedMemory pinned_, source_, target_;
  BufferView source_view_, target_view_;
};

}  // namespace xs::apps
