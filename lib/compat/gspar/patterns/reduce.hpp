#pragma once

#include <memory>
#include <optional>
#include <string>

#include "compat/gspar/patterns/pattern.hpp"
#include "compat/gspar/patterns/reductions.hpp"

namespace xs::patterns {

// Combines the elements of one array into the first of another, in that one's type. An output that is also an input
// has its old value folded in. The order of the operations depends on the count and the variant alone.
class Reduce final : public Pattern {
 public:
  // `operation` is an infix operator, min, max, or a function of the preamble. It must be associative and commutative.
  // Without a `preference` among the variants of Reductions, the device's own selector chooses.
  Reduce(std::string input, std::string operation, std::string output, std::optional<Preference> preference = {});
  Reduce(const Reduce& other);

  [[nodiscard]] std::unique_ptr<Pattern> clone() const override { return std::make_unique<Reduce>(*this); }

 private:
  // One launch, with the arguments of kernels/gspar/reduce_*.cl.
  struct Pass {
    const void* from = nullptr;
    cl_ulong from_stride = 0, first = 0, count = 0, chunk = 0;
    const void* to = nullptr;
    cl_ulong to_stride = 0;
    cl_int folds = 0;
  };

  void build(unsigned dimensions) override;
  void plan(const Indices& indices) override;
  void enqueue(Stream& stream) override;

  [[nodiscard]] std::size_t array_named(const std::string& name, const char* role) const;
  [[nodiscard]] Pass whole_pass(const Indices& indices) const;
  void launch(Stream& stream, UserKernel& kernel, const Pass& pass) const;

  std::string input_, operation_, output_;
  std::optional<Preference> preference_;
  std::shared_ptr<UserKernel> of_input_;
  std::shared_ptr<UserKernel> of_parts_;

  Pass first_pass_;
  std::optional<Pass> second_pass_;
  std::unique_ptr<Mirror> parts_;
};

}  // namespace xs::patterns
