#include "cases/transpose_case.hpp"

#include "io/stack.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

std::vector<int> multiples_of(int step, int count) {
  std::vector<int> multiples;
  for (int index = 0; index < count; ++index) multiples.push_back(index * step);
  return multiples;
}

}  // namespace

TransposeCase::TransposeCase(Stream& stream, ElementType type, int m, int n, int count)
    : CaseOn(stream, {"transpose", std::string(name_of(type)), formatted("{}x{}", m, n), count}),
      type_(type),
      m_(m),
      n_(n),
      count_(count),
      values_(random_values(type, static_cast<std::size_t>(long{m} * n * count), 1)),
      data_(stream, type, values_),
      offsets_(stream, multiples_of(m * n, count)) {
  work_.bytes = 2 * static_cast<double>(data_.bytes());
}

void TransposeCase::run() { smm::transpose(stream_, kernels(), type_, m_, n_, offsets_.view(), count_, data_.view()); }

Check TransposeCase::check() {
  const long area = long{m_} * n_, parts = parts_of(type_);
  std::vector<double> expected(values_.size());
  for (long at = 0; at < area * count_; ++at) {
    const long in_block = at % area, moved = at - in_block + in_block % m_ * n_ + in_block / m_;
    std::copy_n(values_.begin() + parts * at, parts, expected.begin() + parts * moved);
  }
  data_.upload(stream_, values_);
  run();
  const double error = relative_error(data_.download(stream_), expected);
  return {error, error == 0, {kernels().get(smm::Transposes::problem_for(type_, m_, n_))->choice}};
}

Cases TransposeCase::self_tests(Stream& stream, ElementType type) {
  return cases_of(std::make_unique<TransposeCase>(stream, type, 13, 23, 300));
}

void TransposeCase::check_size(int m, int n, int count) {
  const long area = long{m} * n;
  if (area > smm::kLargestTransposeArea)
    refuse("a block of {}x{} has more than {} elements to transpose", m, n, smm::kLargestTransposeArea);
  if (area * count > kLongestArray) refuse("{} blocks of {}x{} need more than {} elements", count, m, n, kLongestArray);
}

}  // namespace xs::apps
