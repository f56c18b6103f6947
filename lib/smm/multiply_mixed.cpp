#include "smm/multiply_mixed.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "runtime/error.hpp"
#include "smm/arguments.hpp"
#include "smm/multiply.hpp"

namespace xs::smm {
namespace {

// The layout that kernels/smm/stack.cl reads.
struct PackedProduct {
  int m, signed_n, k, a, b, c;
};

struct SizeClass {
  PackedProduct* first = nullptr;
  int size = 0;
  long area = 0;
};

struct Lengths {
  long a, b, c;
};

[[noreturn]] void reject(const HostStack& stack, int index, const Lengths& lengths) {
  const int* entry = stack.entries + long{index} * stack.stride;
  const Shape shape{entry[0], entry[1], entry[2]};
  try {
    has_work(shape, 1);
  } catch (const Error& error) {
    fail(error.status(), "entry {} of the stack: {}", index, error.what());
  }
  fail(Status::argument,
       "entry {} of the stack is out of bounds: {} at offsets {}, {} and {} (from {}), where A, B and C hold {}, {} "
       "and {} "
       "elements",
       index, describe(shape), entry[3], entry[4], entry[5], stack.base, lengths.a, lengths.b, lengths.c);
}

// Small products fill `packed` from the front and large ones from the back. The class of the next product
// cannot be predicted, so the loop does not branch on it.
std::array<SizeClass, 2> pack(const HostStack& stack, const Lengths& lengths, PackedProduct* packed) {
  long front = 0;
  long back = stack.size - 1;
  long area = 0;
  long large_area = 0;
  const auto fits = [base = long{stack.base}](long offset, long elements, long length) {
    return offset >= base && offset - base + elements <= length;
  };
  const int transposed_up_to = stack.transposed_up_to;
  const int* entry = stack.entries;
  for (int index = 0, size = stack.size, stride = stack.stride; index < size; ++index, entry += stride) {
    const int m = entry[0], n = entry[1], k = entry[2];
    if (static_cast<unsigned>((m - 1L) | (n - 1L) | (k - 1L)) >= kLargestExtent) {
      if (std::min({m, n, k}) == 0) continue;
      reject(stack, index, lengths);
    }
    const long c_area = long{m} * n;
    if (!fits(entry[3], long{m} * k, lengths.a) || !fits(entry[4], long{k} * n, lengths.b) ||
        !fits(entry[5], c_area, lengths.c)) {
      reject(stack, index, lengths);
    }
    const long is_large = ((m - 1) | (n - 1)) >= kSmallExtent ? 1 : 0;
    packed[front + (back - front) * is_large] = {
        m, std::max(k, n) <= transposed_up_to ? n : -n, k, entry[3], entry[4], entry[5]};
    front += 1 - is_large;
    back -= is_large;
    area += c_area;
    large_area += c_area * is_large;
  }
  return {{{packed, static_cast<int>(front), area - large_area},
           {packed + back + 1, static_cast<int>(stack.size - 1 - back), large_area}}};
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
  Plan* small_plan = small.size > 0 ? &plan_for(StackKind::mixed_small) : nullptr;
  Plan* large_plan = large.size > 0 ? &plan_for(StackKind::mixed_large) : nullptr;

  const BufferView uploaded = stream.staging().upload(bytes);
  const auto launch = [&](Plan& plan, const SizeClass& products) {
    const BufferView entries =
        uploaded.advanced(static_cast<std::size_t>(products.first - packed) * sizeof(PackedProduct));
    CountedCall counted(plan.usage());
    plan.launch(stream, entries, stack.base, {products.size, static_cast<int>(products.area / products.size)}, operands,
                counted.event());
    if (plan.usage() != nullptr) counted.commit(work_of(products, type));
  };
  if (large_plan != nullptr) launch(*large_plan, large);
  try {
    if (small_plan != nullptr) launch(*small_plan, small);
  } catch (const std::exception&) {
    if (large_plan == nullptr) throw;
    // Half of the stack is on its way into C, so this is no longer a refusal.
    stream.health()->lose_work(current_error().what());
    stream.throw_if_failed();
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

void multiply_mixed(Stream& stream, Planner& planner, ElementType type, const HostStack& stack,
                    const Operands& operands) {
  run(stream, type, stack, operands, [&](StackKind kind) -> Plan& { return planner.plan({type, kind}); });
}

void multiply_mixed(Stream& stream, Plan& small, Plan& large, const HostStack& stack, const Operands& operands) {
  run(stream, small.problem().type, stack, operands,
      [&](StackKind kind) -> Plan& { return kind == StackKind::mixed_small ? small : large; });
}

}  // namespace xs::smm
