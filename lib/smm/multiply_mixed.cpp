#include "smm/multiply_mixed.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "runtime/error.hpp"
#include "smm/arguments.hpp"

namespace xs::smm {
namespace {

// The layout that kernels/smm/stack.cl reads.
struct PackedProduct {
  int m, signed_n, k, a, b, c;
};

struct SizeClass {
  PackedProduct* first = nullptr;
  int size = 0;
};

struct Lengths {
  long a, b, c;
};

// False for an entry with a zero extent.
[[gnu::noinline]] bool check_entry(const HostStack& stack, const int* entry, const Lengths& lengths) {
  const Shape shape{entry[0], entry[1], entry[2]};
  const auto fits = [&](long offset, long elements, long length) {
    return offset >= stack.base && offset - stack.base + elements <= length;
  };
  try {
    if (!has_work(shape, 1)) return false;
    if (fits(entry[3], long{shape.m} * shape.k, lengths.a) && fits(entry[4], long{shape.k} * shape.n, lengths.b) &&
        fits(entry[5], long{shape.m} * shape.n, lengths.c)) {
      return true;
    }
    fail(Status::argument,
         "{} at offsets {}, {} and {} (from {}) is out of bounds: A, B and C hold {}, {} and {} elements",
         describe(shape), entry[3], entry[4], entry[5], stack.base, lengths.a, lengths.b, lengths.c);
  } catch (const Error& error) {
    fail(error.status(), "entry {} of the stack: {}", (entry - stack.entries) / stack.stride, error.what());
  }
}

// For a power of two p, this is below p exactly if m <= p and n <= p. So one comparison tests both sides.
constexpr unsigned side_bits(unsigned m, unsigned n) { return (m - 1) | (n - 1); }

static_assert(
    [] {
      for (int m = 1; m <= 4 * kSmallExtent; ++m) {
        for (int n = 1; n <= 4 * kSmallExtent; ++n) {
          const bool is_large = side_bits(static_cast<unsigned>(m), static_cast<unsigned>(n)) >= kSmallExtent;
          if (is_large != (size_class(m, n) == StackKind::mixed_large)) return false;
        }
      }
      return true;
    }(),
    "pack() must agree with size_class()");

// Small products fill `packed` from the front and large ones from the back. This loop is most of a call's time, and
// the class of the next product cannot be predicted, so it does not branch on it. An entry with extents up to
// kUsualExtent that starts far enough from the ends of its arrays is in bounds; only the others get the full check.
std::array<SizeClass, 2> pack(const HostStack& stack, const Lengths& lengths, PackedProduct* packed) {
  constexpr unsigned kUsualExtent = 64;
  const auto safe_part = [](long length) {
    return static_cast<unsigned>(std::clamp(length - long{kUsualExtent} * kUsualExtent, 0L, long{INT_MAX} - 1));
  };
  const unsigned safe_a = safe_part(lengths.a), safe_b = safe_part(lengths.b), safe_c = safe_part(lengths.c);
  const auto base = static_cast<unsigned>(stack.base);
  const bool usual_is_transposed = stack.transposed_up_to >= static_cast<int>(kUsualExtent);
  const bool usual_is_alike = usual_is_transposed || stack.transposed_up_to == 0;
  const unsigned usual_extent = usual_is_alike ? kUsualExtent : 0;
  const int usual_sign = usual_is_transposed ? 1 : -1;
  const long stride = stack.stride;

  PackedProduct* front = packed;
  PackedProduct* back = packed + stack.size - 1;
  for (const int *entry = stack.entries, *end = entry + stride * stack.size; entry != end; entry += stride) {
    const auto field = [entry](int index) { return static_cast<unsigned>(entry[index]); };
    const unsigned sides = side_bits(field(0), field(1));
    int sign = usual_sign;
    if ((sides | (field(2) - 1)) >= usual_extent || field(3) - base >= safe_a || field(4) - base >= safe_b ||
        field(5) - base >= safe_c) [[unlikely]] {
      if (!check_entry(stack, entry, lengths)) continue;
      sign = is_b_transposed(entry[1], entry[2], stack.transposed_up_to) ? 1 : -1;
    }
    const long is_large = sides >= kSmallExtent ? 1 : 0;
    PackedProduct* slot = front + ((back - front) & -is_large);
    std::memcpy(slot, entry, sizeof *slot);
    slot->signed_n = sign * entry[1];
    front += 1 - is_large;
    back -= is_large;
  }
  return {{{packed, static_cast<int>(front - packed)}, {back + 1, static_cast<int>(packed + stack.size - 1 - back)}}};
}

// From a sample: it only sets how many work-items share a product.
int mean_area(const SizeClass& products) {
  constexpr int kSamples = 256;
  long area = 0;
  int count = 0;
  for (int index = 0; index < products.size; index += ceil_div(products.size, kSamples), ++count) {
    area += long{products.first[index].m} * std::abs(products.first[index].signed_n);
  }
  return static_cast<int>(area / std::max(count, 1));
}

Work work_of(const SizeClass& products, ElementType type) {
  Work work{.entries = static_cast<double>(products.size)};
  for (const PackedProduct* product = products.first; product < products.first + products.size; ++product) {
    const double m = product->m, n = std::abs(product->signed_n), k = product->k;
    work.flops += flops_per_multiply_add(type) * m * n * k;
    work.bytes += static_cast<double>(size_of(type)) * (m * k + k * n + m * n);
    work.c_runs += product == products.first || product->c != (product - 1)->c ? 1 : 0;
  }
  return work;
}

// `plan_for(kind)` is asked only for the classes that occur.
template <class PlanFor>
void run(Stream& stream, ElementType type, const HostStack& stack, const Operands& operands, const PlanFor& plan_for) {
  if (!has_products(stack)) return;
  const std::size_t element = size_of(type);
  check_array(stream, operands.a, element, 0, "A");
  check_array(stream, operands.b, element, 0, "B");
  check_array(stream, operands.c, element, 0, "C");
  const auto length = [&](const BufferView& array) { return static_cast<long>(array.size / element); };

  const auto lock = stream.staging().lock();
  const std::size_t bytes = static_cast<std::size_t>(stack.size) * sizeof(PackedProduct);
  auto* packed = static_cast<PackedProduct*>(stream.staging().prepare(bytes));
  const auto [small, large] = pack(stack, {length(operands.a), length(operands.b), length(operands.c)}, packed);
  const auto small_plan = small.size > 0 ? plan_for(StackKind::mixed_small) : nullptr;
  const auto large_plan = large.size > 0 ? plan_for(StackKind::mixed_large) : nullptr;

  const BufferView uploaded = stream.staging().upload(bytes);
  const auto launch = [&](const StackPlan& plan, const SizeClass& products) {
    const BufferView entries =
        uploaded.advanced(static_cast<std::size_t>(products.first - packed) * sizeof(PackedProduct));
    CountedCall counted(plan.usage());
    plan.launch(stream, entries, stack.base, {products.size, mean_area(products)}, operands, counted.event());
    if (plan.usage() != nullptr) counted.commit(work_of(products, type));
  };
  if (large_plan != nullptr) launch(*large_plan, large);
  try {
    if (small_plan != nullptr) launch(*small_plan, small);
  } catch (const std::exception&) {
    if (large_plan == nullptr) throw;
    stream.lose_work(current_error().what());  // half of the stack is on its way into C
  }
}

}  // namespace

bool has_products(const HostStack& stack) {
  if (!has_work({1, 1, 1}, stack.size)) return false;
  if (stack.size > kLongestMixedStack)
    fail(Status::unsupported, "a mixed stack holds at most {} products", kLongestMixedStack);
  if (stack.entries == nullptr) fail(Status::argument, "the host stack is null");
  for (long index = 0; index < stack.size; ++index) {
    const int* entry = stack.entries + index * stack.stride;
    if (std::min({entry[0], entry[1], entry[2]}) != 0) return true;
  }
  return false;
}

void multiply_mixed(Stream& stream, Selector<Stacks>& selector, ElementType type, const HostStack& stack,
                    const Operands& operands) {
  run(stream, type, stack, operands, [&](StackKind kind) { return selector.get({type, kind}); });
}

void multiply_mixed(Stream& stream, const StackPlan& small, const StackPlan& large, const HostStack& stack,
                    const Operands& operands) {
  run(stream, small.problem().type, stack, operands,
      [&](StackKind kind) { return kind == StackKind::mixed_small ? &small : &large; });
}

}  // namespace xs::smm
