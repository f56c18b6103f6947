// Like eigen_case.hpp, this is for a layer's family. It is all inline, so a build without the layers leaves it out.
#pragma once

#include <numeric>

#include "cases/case.hpp"
#include "cases/device_values.hpp"
#include "compat/gspar/patterns/reduce.hpp"

namespace xs::apps {

// The sum of a host array by GSParLib's Reduce, with its transfers.
class ReduceCase : public Case {
 public:
  ReduceCase(Stream& stream, ElementType type, std::size_t count)
      : Case(stream, {"reduce", std::string(name_of(type)), formatted("sum of {}", count), static_cast<long>(count)}),
        type_(type),
        values_(random_values(type, count, 1)),
        narrow_(values_.begin(), values_.end()) {
    work_.flops = static_cast<double>(count), work_.bytes = static_cast<double>(count * size_of(type));
    make_pattern({});
  }

  void prefer(const Preference& preference) override { make_pattern(preference); }

  void run() override {
    reduce_->prepare({.end = {values_.size(), 1, 1}});
    reduce_->run();
  }

  // The error is relative to the 2-norm of the terms, since their sum may happen to be near zero.
  Check check() override {
    sum_ = narrow_sum_ = NAN;
    run();
    const long double exact = std::accumulate(values_.begin(), values_.end(), 0.0L);
    const double norm = std::sqrt(std::inner_product(values_.begin(), values_.end(), values_.begin(), 0.0));
    const double error = std::abs(static_cast<double>((is_double(type_) ? sum_ : narrow_sum_) - exact)) / norm;
    // Even in one long sum, the rounding errors add up like a random walk.
    return {error, error <= std::sqrt(static_cast<double>(values_.size())) * unit_roundoff(type_)};
  }

  static constexpr std::array kTypes = {ElementType::real4, ElementType::real8};
  // Several chunks, so that both passes run.
  static Cases self_tests(Stream& stream, ElementType type) {
    return cases_of(std::make_unique<ReduceCase>(stream, type, 50021));
  }

 private:
  void make_pattern(const std::optional<Preference>& preference) {
    reduce_.emplace("terms", "+", "sum", preference).set_device(stream_.device());
    reduce_->set_code({.kernel_name = "add", .preamble = "", .body = "", .prefix = ""});
    const auto set = [&](const char* name, auto* first, std::size_t count, bool is_input) {
      reduce_->set({{name, is_double(type_) ? "double" : "float", sizeof *first, true},
                    patterns::HostArrays{first, nullptr, count * sizeof *first},
                    is_input,
                    !is_input});
    };
    is_double(type_) ? set("terms", values_.data(), values_.size(), true)
                     : set("terms", narrow_.data(), narrow_.size(), true);
    is_double(type_) ? set("sum", &sum_, 1, false) : set("sum", &narrow_sum_, 1, false);
  }

  ElementType type_;
  std::vector<double> values_;
  std::vector<float> narrow_;
  double sum_ = 0;
  float narrow_sum_ = 0;
  std::optional<patterns::Reduce> reduce_;
};

}  // namespace xs::apps
