#pragma once

#include <memory>
#include <vector>

#include "compat/gspar/patterns/pattern.hpp"

namespace xs::patterns {

// Runs Code::body once for each index, and for each item of a batch.
class Map final : public Pattern {
 public:
  [[nodiscard]] std::unique_ptr<Pattern> clone() const override { return std::make_unique<Map>(*this); }

 private:
  void build(unsigned dimensions) override;
  void plan(const Indices& indices) override;
  void enqueue(Stream& stream) override;

  void check_names(unsigned dimensions) const;
  [[nodiscard]] bool takes_wide_kernel(const Indices& indices) const;
  [[nodiscard]] Sizes group_for(const Sizes& items) const;
  void list_arguments(const Indices& indices, std::size_t groups_along_z);

  std::shared_ptr<UserKernel> plain_;
  std::shared_ptr<UserKernel> wide_;  // null where the body does not suit it
  bool has_barrier_ = false;

  UserKernel* chosen_ = nullptr;
  Range range_;
  std::vector<cl_ulong> numbers_;  // the values of our own arguments
  std::vector<Argument> arguments_;
};

}  // namespace xs::patterns
