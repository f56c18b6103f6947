#include "ozaki/emulation.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>

#include "blas/blas.hpp"
#include "blas/kernels.hpp"
#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"
#include "runtime/profile/profile.hpp"

namespace xs::ozaki {
namespace {

// As in kernels/ozaki/scan.cl and operand.cl.
constexpr std::size_t kSummaryBytes = sizeof(Summary), kPartialBytes = 32;
constexpr Index kGroupVectors = 32;
constexpr int kComplex = 1, kTwinned = 2, kConjugated = 4;

// All that the host reads back.
struct alignas(kPartialBytes) Verdict {
  struct List {
    int count;
    std::array<int, kMaxListed> vectors;
  };
  List rows, columns;
  float sensitivity;
};

std::size_t to_size(Index count) { return static_cast<std::size_t>(count); }

// Where the summary of a row lies, or with `vector` = rows + column, of a column.
std::size_t summary_offset(Index vector) { return sizeof(Verdict) + to_size(vector) * kSummaryBytes; }
std::size_t partials_offset(const Extents& extents) {
  return summary_offset((extents.rows + extents.columns + 1) / 2 * 2);
}

// Into how many parts the scan cuts the depth: enough for kGroups work-groups, which fill a large GPU several times,
// but of four units or more each, and at most kMax, since one work-item merges them. That fixes the order of the
// sums, so it must not depend on the device.
Index scan_sections(Index vectors, Index depth) {
  constexpr Index kGroups = 4096, kMax = 64;
  return std::min({ceil_div(kGroups, ceil_div(vectors, kGroupVectors)), ceil_div(depth, 4 * kUnit), kMax});
}

std::size_t tiles_in(const Extents& extents) {
  return to_size(ceil_div(extents.rows, kTileRows) * ceil_div(extents.columns, kTileColumns));
}

// The rows or columns of the matrix. Each is `twins` adjacent vectors: two for a complex column, otherwise one.
std::vector<Index> indices_in(const Verdict::List& list, int twins) {
  std::vector<Index> indices;
  for (const int vector : std::span(list.vectors).first(to_size(std::min(list.count, kMaxListed)))) {
    if (vector % twins == 0) indices.push_back(vector / twins);
  }
  std::sort(indices.begin(), indices.end());
  return indices;
}

}  // namespace

std::size_t Emulation::own_bytes(const Extents& extents) {
  const auto partials = [&](Index vectors) { return to_size(vectors * scan_sections(vectors, extents.depth)); };
  constexpr std::size_t kAlignment = 1024;
  const std::size_t end =
      partials_offset(extents) + std::max(partials(extents.rows), partials(extents.columns)) * kPartialBytes;
  return (end + kAlignment - 1) / kAlignment * kAlignment;
}

Emulation::Emulation(Stream& stream, const blas::Call& call, std::function<void(Phase)> after_phase,
                     GuardKernels& guard, std::size_t tile_bytes)
    : stream_(stream),
      call_(call),
      after_phase_(std::move(after_phase)),
      guard_(guard),
      extents_(extents_of(call)),
      parts_(xs::parts_of(call.c.type)),
      workspace_(std::in_place, stream, own_bytes(extents_) + tile_bytes) {}

BufferView Emulation::summaries() const { return at(summary_offset(0)); }

BufferView Emulation::crt_table(int count, std::size_t offset) const {
  return stream_.device().state<EmulationKernels>().crt_tables(count).advanced(offset);
}

ProductArrays Emulation::arrays_for(const Tiling& tiling) const {
  const BufferView a = at(own_bytes(extents_)), b = a.advanced(tiling.a_bytes());
  return {a, b, b.advanced(tiling.b_bytes())};
}

void Emulation::end(Phase phase) const {
  if (after_phase_) after_phase_(phase);
}

// Rows vary faster than columns. The depth varies fastest if `is_depth_inside`, and otherwise slowest.
std::vector<Emulation::Part> Emulation::parts_of(const Tiling& tiling, bool is_depth_inside) const {
  const Extents& tile = tiling.tile;
  std::vector<Part> parts;
  for (Index column = 0; column < extents_.columns; column += tile.columns) {
    for (Index row = 0; row < extents_.rows; row += tile.rows) {
      for (Index term = 0; term < extents_.depth; term += tile.depth) {
        parts.push_back({row,
                         column,
                         term,
                         {std::min(tile.rows, extents_.rows - row), std::min(tile.columns, extents_.columns - column),
                          std::min(tile.depth, extents_.depth - term)}});
      }
    }
  }
  if (!is_depth_inside)
    std::stable_sort(parts.begin(), parts.end(), [](const Part& a, const Part& b) { return a.term < b.term; });
  return parts;
}

Emulation::Panel Emulation::panel_of_a(const Part& part) const {
  return {call_.a.block(part.row, part.term / parts_, part.extents.rows, part.extents.depth / parts_),
          at(summary_offset(part.row)),
          static_cast<int>(part.extents.rows),
          static_cast<int>(part.extents.depth),
          (parts_ == 2 ? kComplex : 0) | (call_.a.is_conjugated ? kConjugated : 0),
          kTileRows};
}

Emulation::Panel Emulation::panel_of_b(const Part& part) const {
  return {call_.b.transposed().block(part.column / parts_, part.term / parts_, part.extents.columns / parts_,
                                     part.extents.depth / parts_),
          at(summary_offset(extents_.rows + part.column)),
          static_cast<int>(part.extents.columns),
          static_cast<int>(part.extents.depth),
          (parts_ == 2 ? kComplex | kTwinned : 0) | (call_.b.is_conjugated ? kConjugated : 0),
          kTileColumns};
}

template <class... Arguments>
void Emulation::launch_on(const Panel& panel, Kernel& kernel, Index sections, const Arguments&... arguments) {
  kernel.launch(stream_, {to_size(ceil_div(panel.vectors, kGroupVectors) * sections), kGroupSize}, nullptr,
                Array(panel.matrix.data, sizeof(double)), panel.matrix.row_stride, panel.matrix.column_stride,
                panel.vectors, panel.depth, panel.form, arguments...);
}

Findings Emulation::examine(Method method, const std::optional<Tiling>& tiling, Products::Plan& product) {
  scan_operands();
  if (tiling) estimate(method, *tiling, product);
  Findings findings = read_findings();
  end(tiling ? Phase::guard : Phase::scan);
  return findings;
}

void Emulation::scan_operands() {
  const UnprofiledScope unprofiled;
  const Part whole{0, 0, 0, extents_};
  fill_zero(stream_, at(0), sizeof(Verdict));
  scan(panel_of_a(whole), at(offsetof(Verdict, rows)));
  scan(panel_of_b(whole), at(offsetof(Verdict, columns)));
  end(Phase::scan);
}

void Emulation::scan(const Panel& panel, const BufferView& listed) {
  constexpr Index kSummarizers = 64;  // in a work-group; any size will do
  const int sections = static_cast<int>(scan_sections(panel.vectors, panel.depth));
  const Array partials(at(partials_offset(extents_)), kPartialBytes);
  launch_on(panel, guard_.scan, sections, partials, sections);
  guard_.summarize.launch(stream_, {to_size(ceil_div(panel.vectors, kSummarizers)), kSummarizers}, nullptr, partials,
                          sections, panel.vectors, Array(panel.summaries, kSummaryBytes), Array(listed, sizeof(int)));
}

void Emulation::estimate(Method method, const Tiling& tiling, Products::Plan& product) {
  const ProductArrays arrays = arrays_for(tiling);
  const auto take_magnitudes = [&](const Panel& panel, const BufferView& digits) {
    launch_on(panel, guard_.magnitudes, ceil_div(panel.depth, kUnit), Array(panel.summaries, kSummaryBytes),
              Array(digits, kPieceBytes), panel.tile, 1);
  };
  for (const Part& part : parts_of(tiling, true)) {
    const Panel a = panel_of_a(part), b = panel_of_b(part);
    take_magnitudes(a, arrays.a);
    if (part.row == 0 || part.extents.depth < extents_.depth) take_magnitudes(b, arrays.b);
    product.launch(stream_, arrays, part.extents, 1, part.term == 0 ? Output::sums : Output::added);
    if (part.term + part.extents.depth < extents_.depth) continue;
    guard_.judge.launch(stream_, {tiles_in(part.extents), kGroupSize}, nullptr, Array(arrays.sums, sizeof(cl_int4)),
                        Array(a.summaries, kSummaryBytes), Array(b.summaries, kSummaryBytes), a.vectors, b.vectors,
                        method == Method::crt ? 1 : 0, static_cast<float>(extents_.depth),
                        Array(at(offsetof(Verdict, sensitivity)), sizeof(int)));
  }
}

Findings Emulation::read_findings() {
  const UnprofiledScope unprofiled;
  Verdict verdict{};
  download(stream_, at(0), &verdict, sizeof verdict);
  return {std::max(verdict.rows.count, verdict.columns.count) > kMaxListed, indices_in(verdict.rows, 1),
          indices_in(verdict.columns, parts_), verdict.sensitivity};
}

void Emulation::multiply(const Tiling& tiling, const Findings& findings, SchemeKernels& kernels,
                         Products::Plan& product, Report& report) {
  const Scheme& scheme = tiling.scheme;
  if (!findings.rows_not_finite.empty() || !findings.columns_not_finite.empty()) {
    // What add_natively() runs. Built now, since a refusal must come before C is touched.
    for (const blas::Helper helper : {blas::Helper::gemv, blas::Helper::combine})
      stream_.device().state<blas::Kernels>().helpers.get({call_.c.type, helper});
  }
  if (const std::size_t bytes = own_bytes(extents_) + tiling.bytes(); bytes > at(0).size) {
    workspace_.emplace(stream_, bytes);
    scan_operands();  // the summaries were in the old block
  }
  const ProductArrays arrays = arrays_for(tiling);
  const std::vector<Part> parts = parts_of(tiling, false);
  bool has_touched_c = false;
  try {
    for (const Part& part : parts) {
      cut(kernels.cut, scheme, panel_of_a(part), arrays.a);
      if (part.row == 0) cut(kernels.cut, scheme, panel_of_b(part), arrays.b);
      end(Phase::cut);
      product.launch(stream_, arrays, part.extents, scheme.count,
                     scheme.is_modular() ? Output::residues : Output::sums);
      end(Phase::product);
      combine(kernels.combine, scheme, part, arrays.sums);
      has_touched_c = true;
      end(Phase::combine);
    }
    add_natively(findings);
  } catch (const std::exception&) {
    if (has_touched_c) stream_.lose_work(current_error().what());
    stream_.throw_if_failed();
    throw;
  }
  report.variant = product.variant;
  report.workspace = at(0).size;
  report.tiles = static_cast<long>(parts.size());
}

void Emulation::cut(Kernel& kernel, const Scheme& scheme, const Panel& panel, const BufferView& digits) {
  const auto launch = [&](const auto&... more) {
    launch_on(panel, kernel, ceil_div(panel.depth, kUnit), Array(panel.summaries, kSummaryBytes),
              Array(digits, kPieceBytes), panel.tile, scheme.count, more...);
  };
  if (!scheme.is_modular()) return launch();
  const std::size_t table = panel.tile == kTileRows ? offsetof(CrtTables, of_a) : offsetof(CrtTables, of_b);
  launch(scheme.norm_limit(extents_.depth), Array(crt_table(scheme.count, table), sizeof(CrtTables::Reducer)));
}

void Emulation::combine(Kernel& kernel, const Scheme& scheme, const Part& part, const BufferView& sums) {
  const Panel a = panel_of_a(part), b = panel_of_b(part);
  const blas::Matrix c = call_.c.block(part.row, part.column / parts_, a.matrix.rows, b.matrix.rows);
  const blas::Scalar beta = part.term == 0 ? call_.beta : 1;
  const Grid grid{tiles_in(part.extents) * to_size(kTileRows * kTileColumns / 4) / kGroupSize, kGroupSize};
  const auto launch = [&](const auto&... more) {
    kernel.launch(stream_, grid, nullptr, Array(sums, to_size(4 * scheme.sum_bytes())),
                  Array(a.summaries, kSummaryBytes), Array(b.summaries, kSummaryBytes), scheme.count,
                  Array(c.data, sizeof(double)), c.row_stride, c.column_stride, a.vectors, b.vectors, parts_ - 1,
                  call_.alpha.real(), call_.alpha.imag(), beta.real(), beta.imag(), more...);
  };
  if (!scheme.is_modular()) return launch();
  launch(scheme.norm_limit(extents_.depth),
         Array(crt_table(scheme.count, offsetof(CrtTables, products)), sizeof(CrtTables::BigNumber)));
}

// The emulation took these vectors as zero. Where a row and a column cross, the same NaN or Inf is added twice, which
// changes nothing.
void Emulation::add_natively(const Findings& findings) {
  const auto add = [&](const blas::Matrix& a, const blas::Matrix& b, const blas::Matrix& c, Index column) {
    blas::run(stream_, {blas::Routine::gemv, call_.alpha, a, b.column_block(column, 1), 1, c.column_block(column, 1)});
  };
  for (const Index row : findings.rows_not_finite)
    add(call_.b.transposed(), call_.a.transposed(), call_.c.transposed(), row);
  for (const Index column : findings.columns_not_finite) add(call_.a, call_.b, call_.c, column);
  if (!findings.rows_not_finite.empty() || !findings.columns_not_finite.empty()) end(Phase::native);
}

}  // namespace xs::ozaki
