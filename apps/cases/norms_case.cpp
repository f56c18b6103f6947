#include "cases/norms_case.hpp"

#include <numeric>

namespace xs::apps {

NormsCase::NormsCase(Stream& stream, int count) : CaseOn(stream, {"norms", "d", formatted("{} blocks", count), count}) {
  const std::vector<int> lengths = values_up_to(count);
  std::vector<int> offsets(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), offsets.begin(), 0);
  const auto values = random_values(ElementType::real8, static_cast<std::size_t>(long{offsets.back()} + count), 1);
  for (std::size_t block = 0; block < lengths.size(); ++block) {
    const auto first = values.begin() + offsets[block];
    expected_.push_back(std::inner_product(first, first + lengths[block], first, 0.0));
  }
  work_.bytes = static_cast<double>(data_.emplace(stream, ElementType::real8, values).bytes());
  work_.flops = 2 * static_cast<double>(values.size());
  offsets_.emplace(stream, offsets);
  lengths_.emplace(stream, lengths);
  norms_.emplace(stream, ElementType::real4, expected_);
}

void NormsCase::run() {
  smm::squared_norms(stream_, kernels(), static_cast<int>(expected_.size()),
                     {data_->view(), offsets_->view(), lengths_->view(), norms_->view()});
}

Check NormsCase::check() {
  norms_->poison(stream_);
  run();
  const double error = relative_error(norms_->download(stream_), expected_);
  // The sums are in double, so only their rounding to float shows.
  return {error, error <= 2 * unit_roundoff(ElementType::real4), {kernels().get({})->choice}};
}

Cases NormsCase::self_tests(Stream& stream, ElementType /*type*/) {
  return cases_of(std::make_unique<NormsCase>(stream, 300));
}

}  // namespace xs::apps
