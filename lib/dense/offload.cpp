#include "dense/offload.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <vector>

#include "blas/host_transfer.hpp"
#include "blas/split.hpp"
#include "dense/dense.hpp"
#include "runtime/error.hpp"
#include "runtime/settings.hpp"
#include "runtime/stream/event.hpp"
#include "support/log.hpp"

namespace xs::dense {
namespace {

using blas::Band;
using blas::Call;
using blas::HostCall;
using blas::HostMatrix;
using blas::Index;
using blas::Matrix;

// A matrix at `place` with the model's size and layout, and no padding.
template <class Place>
blas::MatrixIn<Place> packed_like(const HostMatrix& model, const Place& place) {
  const bool by_rows = model.row_stride != 1;
  return {place,
          model.type,
          model.rows,
          model.columns,
          by_rows ? model.columns : 1,
          by_rows ? 1 : model.rows,
          model.is_conjugated};
}

Band band_of_c(const HostCall& call) { return is_rank_update(call.routine) ? call.triangle : blas::kWhole; }
Band band_of_a(const HostCall& call) { return is_rank_update(call.routine) ? blas::kWhole : call.triangle; }

bool reads_c(const HostCall& call) { return is_triangular(call.routine) ? call.alpha != 0.0 : call.beta != 0.0; }

// Rounded up to 256 bytes, so that the next operand is aligned for any vector load.
std::size_t room_for(const HostMatrix& matrix) { return (matrix.packed_bytes() + 255) / 256 * 256; }

std::size_t room_for(const HostCall& call) {
  return room_for(call.c) +
         (call.reads_operands() ? room_for(call.a) + (has_b(call.routine) ? room_for(call.b) : 0) : 0);
}

void copy_on_host(const HostMatrix& from, const HostMatrix& to, Band band) {
  if (from.row_stride != 1 || to.row_stride != 1)
    return copy_on_host(from.transposed(), to.transposed(), band.transposed());
  for (Index column = 0; column < from.columns; ++column) {
    const Index top = band == blas::kLower ? column : 0, bottom = band == blas::kUpper ? column + 1 : from.rows;
    std::memcpy(to.block(top, column, 0, 0).data.pointer, from.block(top, column, 0, 0).data.pointer,
                static_cast<std::size_t>(bottom - top) * size_of(from.type));
  }
}

// Splits a call so that the upload of one panel overlaps the computation of the one before. A rank update is split
// along k, and C stays on the device. Any other call is split into columns of C, and A stays.
std::vector<HostCall> panels_of(const HostCall& call) {
  // More or narrower panels would hide more of the copy, but fill a GPU less well. Multiples of 128 keep GEMM's tiles
  // whole.
  constexpr Index kMaxPanels = 8, kNarrowest = 1024;
  const bool is_update = is_rank_update(call.routine);
  const Index extent = is_update ? call.a.columns : call.c.columns;
  if (!call.reads_operands()) return {call};
  const Index width = std::max(kNarrowest, ceil_div(extent, kMaxPanels * 128) * 128);
  std::vector<HostCall> panels;
  for (Index first = 0, count = 0; first < extent; first += count) {
    count = extent - first < width + width / 2 ? extent - first : width;
    panels.push_back(is_update ? terms_of(call, first, count) : columns_of(call, first, count));
  }
  return panels;
}

// Places the operands one after another in one allocation.
class Arena {
 public:
  Arena(Stream& stream, std::size_t bytes) : stream_(stream), scratch_(stream, bytes), rest_(scratch_.view()) {}

  Matrix place(const HostMatrix& host, Band band, bool is_read) {
    const Matrix matrix = packed_like(host, std::exchange(rest_, rest_.advanced(room_for(host))));
    if (is_read) upload(stream_, host, matrix, band);
    return matrix;
  }

 private:
  Stream& stream_;
  Scratch scratch_;
  BufferView rest_;
};

}  // namespace

Offload::Offload(Device& device)
    : compute_(device, "offloaded routines"),
      copies_(device, "offloaded copies"),
      // A quarter of the memory, because several ranks often share one GPU.
      memory_limit_(
          settings().workspace.value_or(std::min(device.info().largest_allocation, device.info().memory / 4))) {}

void Offload::run(const HostCall& call) {
  if (call.c.is_empty() || (!call.reads_operands() && call.beta == 1.0 && !is_triangular(call.routine))) return;
  constexpr std::size_t kLeastMemory = 4096;  // room for a 1 x 1 call, so that halving ends
  // An eighth of the largest allocation is left for the panels' padding.
  for (std::size_t limit = std::min(memory_limit_, compute_->device().info().largest_allocation / 8 * 7);; limit /= 2) {
    try {
      const std::size_t room = std::max(limit, kLeastMemory);
      room_for(call) <= room ? run_whole(call) : run_in_tiles(call, room);
      return recover();
    } catch (const std::exception& failure) {
      recover();
      // Other processes may hold much of the device's memory, so smaller tiles are tried. Below 64 MiB, the device
      // counts as full.
      const auto* error = dynamic_cast<const Error*>(&failure);
      limit = std::min(limit, room_for(call));
      if (error == nullptr || error->status() != Status::out_of_memory || limit < (std::size_t{64} << 20U)) throw;
    }
  }
}

// Makes the streams usable for the next call; a failure of this one has been thrown already. The operands' memory goes
// to the pool, which bounds what an idle process holds.
void Offload::recover() noexcept {
  try {
    for (Stream* stream : {&*compute_, &*copies_}) {
      stream->drain();
      stream->health()->restore();
    }
    copies_->scratch().release();
  } catch (const std::exception& error) {
    report_error_once(error.what());
  }
}

// The tiles write to a copy of C, because C may overlap A or B, and must stay unchanged if a later tile fails.
void Offload::run_in_tiles(const HostCall& call, std::size_t limit) {
  const auto copy = std::make_unique_for_overwrite<std::byte[]>(call.c.packed_bytes());
  HostCall on_copy = call.reads_operands() ? call : without_operands(call);
  on_copy.c = packed_like(call.c, blas::HostView{copy.get()});
  if (reads_c(call)) copy_on_host(call.c, on_copy.c, band_of_c(call));
  for (std::vector<HostCall> pending = {on_copy}; !pending.empty();) {
    const HostCall tile = pending.back();
    pending.pop_back();
    if (room_for(tile) > limit) {
      const std::vector<HostCall> parts = halves(tile);
      pending.insert(pending.end(), parts.rbegin(), parts.rend());
      continue;
    }
    try {
      run_whole(tile);
    } catch (const SpoiledResult& spoiled) {
      throw Error(Status::lost_work, spoiled.what());
    }
  }
  copy_on_host(on_copy.c, call.c, band_of_c(call));
}

void Offload::run_whole(const HostCall& call) {
  const std::vector<HostCall> panels = panels_of(call);
  // A panel has at most two operands of its own, and each is padded by less than 256 bytes.
  Arena arena(*copies_, room_for(call) + 512 * panels.size());
  const bool is_update = is_rank_update(call.routine), reads_operands = call.reads_operands();
  std::vector<blas::Download> results;
  Call on_device{call.routine, call.alpha, {}, {}, call.beta, {}, call.triangle, call.has_unit_diagonal};
  Event uploaded;
  for (const HostCall& panel : panels) {
    const bool is_first = &panel == panels.data();
    if (reads_operands && (is_first || is_update)) on_device.a = arena.place(panel.a, band_of_a(call), true);
    if (reads_operands && has_b(call.routine)) on_device.b = arena.place(panel.b, blas::kWhole, true);
    if (is_first || !is_update) {
      on_device.c = arena.place(panel.c, band_of_c(call), reads_c(call));
      results.push_back({on_device.c, panel.c, band_of_c(call)});
    }
    on_device.beta = panel.beta;
    uploaded.record(*copies_);
    uploaded.hold_back(*compute_);
    dense::run(*compute_, on_device);
    compute_->flush();
  }
  // The host's C is written only after every panel has succeeded.
  compute_->synchronize();

  download(*copies_, results);
}

}  // namespace xs::dense
