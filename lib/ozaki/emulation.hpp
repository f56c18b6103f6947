// The device's work for one emulated product: examine the data, then multiply tile by tile.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "ozaki/kernels.hpp"

namespace xs::ozaki {

struct Findings {
  bool has_too_many_not_finite = false;
  std::vector<Index> rows_not_finite, columns_not_finite;  // sorted
  double sensitivity = 0;                                  // for Scheme::error_bound()
};

class Emulation {
 public:
  // The workspace that it needs in addition to that of the tiles.
  static std::size_t own_bytes(const Extents& extents);

  // The references must outlive it. It allocates own_bytes() and `tile_bytes`, and more if multiply() needs more.
  Emulation(Stream& stream, const blas::Call& call, std::function<void(Phase)> after_phase, GuardKernels& guard,
            std::size_t tile_bytes);

  // Waits for the stream, and leaves C alone. Only with a tiling does the guard run `product` and find the sensitivity.
  Findings examine(Method method, const std::optional<Tiling>& tiling, Products::Plan& product);
  // After examine(): a Summary for each row of the real product, then for each column.
  [[nodiscard]] BufferView summaries() const;
  // After examine(). Sets the report's variant, tiles and workspace. A failure once C has been touched is lost work.
  void multiply(const Tiling& tiling, const Findings& findings, SchemeKernels& kernels, Products::Plan& product,
                Report& report);

 private:
  // A block of A, or of B transposed, as the real product sees it.
  struct Panel {
    blas::Matrix matrix;
    BufferView summaries;
    int vectors, depth, form, tile;
  };
  // A block of the real product.
  struct Part {
    Index row, column, term;
    Extents extents;
  };

  [[nodiscard]] std::vector<Part> parts_of(const Tiling& tiling, bool is_depth_inside) const;
  [[nodiscard]] Panel panel_of_a(const Part& part) const;
  [[nodiscard]] Panel panel_of_b(const Part& part) const;
  template <class... Arguments>
  void launch_on(const Panel& panel, Kernel& kernel, Index sections, const Arguments&... arguments);

  [[nodiscard]] BufferView at(std::size_t offset) const { return workspace_->view().advanced(offset); }
  [[nodiscard]] ProductArrays arrays_for(const Tiling& tiling) const;

  void scan_operands();
  void scan(const Panel& panel, const BufferView& listed);
  void estimate(Method method, const Tiling& tiling, Products::Plan& product);
  Findings read_findings();
  void cut(Kernel& kernel, const Scheme& scheme, const Panel& panel, const BufferView& digits);
  void combine(Kernel& kernel, const Scheme& scheme, const Part& part, const BufferView& sums);
  [[nodiscard]] BufferView crt_table(int count, std::size_t offset) const;
  void add_natively(const Findings& findings);
  void end(Phase phase) const;

  Stream& stream_;
  const blas::Call& call_;
  std::function<void(Phase)> after_phase_;
  GuardKernels& guard_;
  Extents extents_;
  int parts_;
  // The verdict, the summaries of rows and of columns, the scan's partial results, and the tiles. It is one block, so
  // that a stream never keeps two large ones.
  std::optional<Scratch> workspace_;
};

}  // namespace xs::ozaki
