#pragma once

#include <functional>
#include <span>

#include "runtime/program/kernel.hpp"
#include "runtime/program/program_cache.hpp"
#include "select/variant.hpp"
#include "smm/problem.hpp"

namespace xs::smm {

struct Workload {
  int size = 0;
  int mean_area = 0;  // of the C-blocks of a mixed stack
};

struct Launch {
  Grid grid;
  cl_long division = 1;  // the kernel's last argument, which says how it divides the stack
};

using Schedule = std::function<Launch(Workload)>;

// Every variant's kernel is called `multiply`, and takes the arguments of kernels/smm/stack.cl.
struct Recipe {
  ProgramSource source;
  Schedule schedule;
};

class StackVariant : public Variant<Problem> {
 public:
  [[nodiscard]] virtual Recipe recipe(const DeviceInfo& device, const Problem& problem,
                                      const Parameters& parameters) const = 0;

 protected:
  // The preludes and definitions that all variants share. The parameters become macros in capitals.
  [[nodiscard]] ProgramSource begin_source(const Problem& problem, const Parameters& parameters) const;
};

const StackVariant& tensor_variant();
const StackVariant& portable_variant();
const StackVariant& cpu_variant();

using StackVariants = std::span<const StackVariant* const>;
// Best first.
StackVariants stack_variants();

// Whether parts of this size cut `total` evenly. A larger size gives as many parts, with more waste.
constexpr bool is_even_part(int total, int size) { return even_part(total, size) == size; }

// How both GPU variants divide a stack. A tile of C, tile_m by tile_n elements, takes `items_per_tile`
// work-items, and `resident` work-items are meant to run on each compute unit at once.
Schedule gpu_schedule(const DeviceInfo& device, const Problem& problem, const Parameters& parameters, int tile_m,
                      int tile_n, int items_per_tile);

}  // namespace xs::smm
