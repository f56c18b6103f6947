#include "cases/transfer_case.hpp"

#include <algorithm>
#include <cstring>

#include "cases/device_values.hpp"
#include "runtime/memory/transfer.hpp"

namespace xs::apps {
namespace {

constexpr unsigned char kFilling = 0x5A;

}  // namespace

std::vector<unsigned char> random_bytes(std::size_t count) {
  const std::vector<double> values = random_values(ElementType::real8, count / sizeof(double) + 1, 1);
  const auto* first = reinterpret_cast<const unsigned char*>(values.data());
  return {first, first + count};
}

TransferCase::TransferCase(Stream& stream, std::size_t bytes, std::size_t margin)
    : Case(stream, {"transfer", "", "", static_cast<long>(bytes)}),
      bytes_(bytes),
      from_(margin),
      to_(3 * margin),
      pattern_(random_bytes(bytes + 4 * margin)),
      pageable_(pattern_.size()),
      pinned_(stream.device(), pattern_.size(), Placement::pinned_host),
      source_(stream.device(), pattern_.size()),
      target_(stream.device(), pattern_.size()),
      source_view_(source_.view()),
      target_view_(target_.view()) {
  upload(stream, pattern_.data(), source_view_, pattern_.size());
  set_kind(kind_);
}

void TransferCase::set_kind(Kind kind) {
  constexpr std::array kNames = {"pinned_h2d", "pinned_d2h", "pageable_h2d", "pageable_d2h", "d2d", "fill"};
  kind_ = kind;
  work_.problem = kNames.at(static_cast<std::size_t>(kind));
  work_.bytes = (kind == Kind::d2d ? 2 : 1) * static_cast<double>(bytes_);
}

unsigned char* TransferCase::host() {
  return kind_ <= Kind::pinned_d2h ? static_cast<unsigned char*>(pinned_.get()) : pageable_.data();
}

void TransferCase::run() {
  const BufferView source = source_view_.advanced(from_), target = target_view_.advanced(to_);
  if (kind_ == Kind::fill) return fill(stream_, target, bytes_, kFilling);
  if (kind_ == Kind::d2d) return copy(stream_, source, target, bytes_);
  if (kind_ == Kind::pinned_h2d || kind_ == Kind::pageable_h2d) return upload(stream_, host() + from_, target, bytes_);
  download(stream_, source, host() + to_, bytes_);
}

Check TransferCase::check() {
  const std::size_t size = pattern_.size();
  const bool ends_on_host = kind_ == Kind::pinned_d2h || kind_ == Kind::pageable_d2h;
  unsigned char* const found = host();
  stream_.synchronize();  // an earlier run may still use the pinned array
  ends_on_host ? std::memset(found, kPoison, size) : std::memcpy(found, pattern_.data(), size);
  fill(stream_, target_view_, size, kPoison);
  run();
  stream_.synchronize();
  std::memset(found, 0, ends_on_host ? 0 : size);
  if (!ends_on_host) download(stream_, target_view_, found, size);
  stream_.synchronize();

  const auto all_are = [&](std::size_t begin, std::size_t end, unsigned char value) {
    return std::all_of(found + begin, found + end, [&](unsigned char byte) { return byte == value; });
  };
  const bool is_right = all_are(0, to_, kPoison) && all_are(to_ + bytes_, size, kPoison) &&
                        (kind_ == Kind::fill ? all_are(to_, to_ + bytes_, kFilling)
                                             : std::memcmp(found + to_, &pattern_[from_], bytes_) == 0);
  return {is_right ? 0.0 : 1.0, is_right};
}

// An odd size at odd offsets, and an aligned one, since drivers take other paths for them.
Cases TransferCase::self_tests(Stream& stream) {
  Cases cases;
  for (int kind = 0; kind <= static_cast<int>(Kind::fill); ++kind) {
    for (const auto& [bytes, margin] : {std::pair<std::size_t, std::size_t>{1 << 20, 4096}, {100003, 13}}) {
      auto transfer = std::make_unique<TransferCase>(stream, bytes, margin);
      transfer->set_kind(static_cast<Kind>(kind));
      transfer->work_.problem += margin % 2 == 1 ? " at odd offsets" : "";
      cases.push_back(std::move(transfer));
    }
  }
  return cases;
}

}  // namespace xs::apps
