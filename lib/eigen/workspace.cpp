#include "eigen/workspace.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>

#include "runtime/device/device.hpp"
#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"
#include "runtime/settings.hpp"
#include "support/text.hpp"

namespace xs::eigen {
namespace {

// Built on first use, not in the constructor: Device::state holds a lock that other families need.
class KernelSets {
 public:
  explicit KernelSets(Device& device) : device_(device) {}

  Kernels& get(ElementType type) {
    const std::lock_guard lock(mutex_);
    std::unique_ptr<Kernels>& set = sets_[is_double(type) ? 1 : 0];
    if (!set) set = std::make_unique<Kernels>(build(type));
    return *set;
  }

 private:
  cl::Program build(ElementType type) {
    const DeviceInfo& info = device_.info();
    require_type(info, type);
    if (info.largest_group < kTeam) {
      fail(Status::unsupported, "the eigensolver needs work-groups of {}, but {} allows {}", kTeam, info.name,
           info.largest_group);
    }
    ProgramSource source{formatted("eigensolver ({})", name_of(type)), "", ""};
    source.add({"common/elements.cl", "eigen/common.cl", "eigen/matrices.cl", "eigen/generalized.cl",
                "eigen/tridiagonal.cl", "eigen/secular.cl", "eigen/merge.cl"});
    source.define("REAL_BITS", 8L * real_bytes(type)).define("PARTS", 1).define("GROUP", kGroup);
    source.define("TILE", kTile).define("TEAM", kTeam).define("FINISHED_ROWS", kFinishedRows);
    return device_.programs().get(source);
  }

  Device& device_;
  std::mutex mutex_;
  std::array<std::unique_ptr<Kernels>, 2> sets_;
};

Kernel named(const cl::Program& program, const char* name) { return {program, name, name}; }

// Columns are aligned as the 16 rows are that neighbouring work-items load.
Index leading_dimension(Index n) {
  constexpr Index kAlignment = 16;
  return ceil_div(n, kAlignment) * kAlignment;
}

}  // namespace

Kernels::Kernels(const cl::Program& program)
    : measure_rows(named(program, "measure_rows")),
      copy_lower(named(program, "copy_lower")),
      gather_columns(named(program, "gather_columns")),
      expose_reflectors(named(program, "expose_reflectors")),
      factor_block(named(program, "factor_block")),
      find_exponents(named(program, "find_exponents")),
      measure_exponents(named(program, "measure_exponents")),
      scale_by_diagonal(named(program, "scale_by_diagonal")),
      symmetrize(named(program, "symmetrize")),
      multiply_column(named(program, "multiply_column")),
      fold_sums(named(program, "fold_sums")),
      finish_column(named(program, "finish_column")),
      find_roots(named(program, "find_roots")),
      find_weights(named(program, "find_weights")),
      find_scales(named(program, "find_scales")),
      form_vectors(named(program, "form_vectors")),
      multiply_merges(named(program, "multiply_merges")),
      gather_edges(named(program, "gather_edges")) {}

Workspace::Workspace(Stream& stream, ElementType type, Index order, const Tuning& tuning)
    : stream(stream),
      type(type),
      n(static_cast<int>(order)),
      ld(leading_dimension(order)),
      tuning(tuning),
      kernels(stream.device().state<KernelSets>().get(type)) {}

Matrix Workspace::take(Index columns) {
  const std::size_t bytes = static_cast<std::size_t>(ld * columns) * size_of(type);
  bytes_ += bytes;
  if (const auto cap = settings().workspace; cap && bytes_ > *cap) {
    fail(Status::out_of_memory, "an eigenproblem of order {} needs more scratch memory than LIBXSTREAM_WORKSPACE, {}",
         n, describe_bytes(*cap));
  }
  return Matrix::column_major(scratch_.emplace_back(stream, bytes).view(), type, n, columns, ld);
}

Matrix Workspace::packed(const Matrix& memory, Index rows, Index columns) const {
  return Matrix::column_major(memory.data, type, rows, columns, rows);
}

void Workspace::send(std::span<const double> values, const Matrix& to) const {
  const std::vector<std::byte> bytes = encoded(values, type);
  upload(stream, bytes.data(), to.data, bytes.size());
}

std::vector<double> Workspace::fetch(const Matrix& from) const {
  const auto fetch_as = [&]<class Real>(Real) {
    std::vector<Real> values(static_cast<std::size_t>(from.rows * from.columns));
    download(stream, from.data, values.data(), from.packed_bytes());
    return std::vector<double>(values.begin(), values.end());
  };
  return is_double(type) ? fetch_as(0.0) : fetch_as(0.0F);
}

void Workspace::copy_lower(const Matrix& from, const Matrix& to, Image image, int exponent) const {
  launch(kernels.copy_lower, Index{n} * n, array_of(from), from.column_stride, array_of(to), to.column_stride, n,
         exponent, static_cast<int>(image == Image::both));
}

std::vector<std::byte> encoded(std::span<const double> values, ElementType type) {
  const std::vector<float> narrow =
      is_double(type) ? std::vector<float>() : std::vector<float>(values.begin(), values.end());
  const auto bytes = is_double(type) ? std::as_bytes(values) : std::as_bytes(std::span(narrow));
  return {bytes.begin(), bytes.end()};
}

}  // namespace xs::eigen
