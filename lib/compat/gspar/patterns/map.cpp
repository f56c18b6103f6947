#include "compat/gspar/patterns/map.hpp"

#include <algorithm>
#include <bit>

#include "compat/gspar/patterns/maps.hpp"
#include "runtime/error.hpp"
#include "user_kernels/source_text.hpp"

namespace xs::patterns {
namespace {

bool has_barrier(const SourceText& text) { return text.mentions({"barrier", "work_group_barrier"}); }

// Whether the code is short, and cannot tell which work-item runs it.
bool is_elementwise(const SourceText& text) {
  return !has_barrier(text) && !text.mentions({"local", "__local", "get_global_id", "get_local_id", "get_group_id",
                                               "get_global_size", "get_local_size", "get_num_groups", "for", "while",
                                               "goto", "printf", "include", "asm", "__asm__"});
}

}  // namespace

void Map::check_names(unsigned dimensions) const {
  for (unsigned d = 0; d < dimensions; ++d) {
    const std::string& name = code().index_names.at(d);
    if (index_of(name) == parameters().size()) continue;
    fail(Status::argument, "parameter '{}' has the name of an index; rename one of the two", name);
  }
}

void Map::build(unsigned dimensions) {
  check_names(dimensions);
  const std::string users_text = code().preamble + "\n" + code().body;
  const SourceText text(users_text);
  const auto variant = device().state<Selector<Maps>>().get({});
  const bool has_wide = variant->has_wide_kernel && dimensions == 1 && is_elementwise(text);
  ProgramSource source = begin_source("Map");
  add_map(source, code(), parameters(), dimensions, has_wide);
  plain_ = std::make_shared<UserKernel>(device(), source, code().kernel_name, "map");
  wide_ = has_wide ? std::make_shared<UserKernel>(device(), source, kWideKernel, "map") : nullptr;
  has_barrier_ = has_barrier(text);
}

// The wide kernel needs arrays that do not overlap. It has a quarter of the work-items, so it also needs enough indices
// to fill a large GPU, which holds about 2^18 work-items at once.
bool Map::takes_wide_kernel(const Indices& indices) const {
  constexpr std::size_t kFewestIndices = std::size_t{1} << 20U;
  const std::size_t count = indices.counts()[0];
  if (!wide_ || wanted_group()[0] != 0 || count < kUsualGroup * kWidth || count * batch_items() < kFewestIndices)
    return false;
  const auto is_borrowed = [&](std::size_t index) {
    return std::holds_alternative<Borrowed>(parameters()[index].data);
  };
  for (std::size_t one = 0; one < parameters().size(); ++one) {
    for (std::size_t other = 0; other < one; ++other) {
      if (is_borrowed(one) && is_borrowed(other) && &mirror(one) == &mirror(other)) return false;
    }
  }
  return true;
}

Sizes Map::group_for(const Sizes& items) const {
  Sizes wanted = wanted_group();
  std::fill(wanted.begin() + range_.dimensions, wanted.end(), 1);
  Sizes group = choose_group(items, wanted, std::min(kUsualGroup, chosen_->largest_group()));
  if (volume_of(group) > device().info().largest_group) {
    fail(Status::argument, "{} cannot run groups of {} work-items, but at most {}", device().info().name,
         volume_of(group), device().info().largest_group);
  }
  // Work-items beyond the range leave at once. Only NVIDIA's barriers are sure not to wait for them.
  // A group stays a power of two, on which tree sums rely.
  for (std::size_t d = 0; d < 3 && has_barrier_ && device().info().nvidia_sm < 70; ++d) {
    while (wanted[d] == 0 && items[d] % group[d] != 0) group[d] = std::bit_floor(group[d] - 1);
    if (items[d] % group[d] == 0) continue;
    fail(Status::argument, "the body has a barrier, so the {} values of index '{}' must be whole groups of {}",
         items[d], code().index_names[d], group[d]);
  }
  return group;
}

void Map::plan(const Indices& indices) {
  Sizes items = indices.counts();
  const bool is_wide = takes_wide_kernel(indices);
  if (is_wide) items[0] = ceil_div(items[0], kLanes * kWidth) * kLanes;
  chosen_ = is_wide ? wide_.get() : plain_.get();
  range_.dimensions = indices.dimensions;
  range_.group = group_for(items);
  for (std::size_t d = 0; d < 3; ++d) range_.items[d] = ceil_div(items[d], range_.group[d]) * range_.group[d];
  list_arguments(indices, range_.items[2] / range_.group[2]);
  // The items of a batch follow each other along z.
  range_.items[2] *= batch_items();
  if (batch_items() > 1) range_.dimensions = 3;
}

void Map::list_arguments(const Indices& indices, std::size_t groups_along_z) {
  arguments_.clear();
  numbers_.clear();
  numbers_.reserve(parameters().size() + 7);  // the arguments point into it
  const auto add_number = [&](std::size_t number) {
    arguments_.push_back(value_argument(numbers_.emplace_back(number)));
  };
  for (std::size_t index = 0; index < parameters().size(); ++index) {
    const Signature& signature = parameters()[index].signature;
    if (const auto* value = std::get_if<Value>(&parameters()[index].data)) {
      arguments_.push_back({LIBXSTREAM_ARG_VALUE, value->data(), value->size()});
    } else {
      arguments_.push_back(pointer_argument(mirror(index).pointer()));
    }
    if (signature.is_batched) add_number(signature.is_array ? mirror(index).host.bytes_each : signature.type_size);
  }
  for (unsigned d = 0; d < indices.dimensions; ++d) {
    add_number(indices.first.at(d));
    add_number(indices.end.at(d));
  }
  if (indices.dimensions == 3) add_number(groups_along_z);
}

void Map::enqueue(Stream& stream) { chosen_->launch(stream, range_, arguments_); }

}  // namespace xs::patterns
