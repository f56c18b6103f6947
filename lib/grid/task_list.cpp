// A task list's memory. calls.cpp has what runs on it.
#include "grid/task_list.hpp"

#include "runtime/memory/transfer.hpp"
#include "runtime/profile/profile.hpp"
#include "support/integers.hpp"

namespace xs::grid {
namespace {

// In coefficients, for each level. A call that needs more takes several passes.
constexpr std::uint64_t kLargestWorkspace = std::uint64_t{1} << 22U;
// For all levels together. Less would only add launches.
constexpr std::uint64_t kSmallestRoom = std::uint64_t{1} << 17U;
// The work-items of a launch must be counted in 32 bits.
constexpr std::uint64_t kMostTiles = std::uint64_t{1} << 25U;

// The general rule keeps each polynomial in two sets of coordinates.
std::uint64_t copies_of(const Part& part) { return part.rule == Rule::general ? 2 : 1; }

// What forces need in one pass, up to the limit, scaled down by a `share` below 1. The largest chunk always fits, with
// any function.
std::uint64_t capacity_for(const Part& part, const std::vector<Totals>& totals, double share) {
  const auto needed = [&](std::size_t first, std::size_t end, int raise) {
    return copies_of(part) * (totals[end].coefficients(raise) - totals[first].coefficients(raise));
  };
  std::uint64_t capacity = std::min(kLargestWorkspace, needed(part.first_chunk, part.end_chunk, 1));
  if (share < 1) capacity = static_cast<std::uint64_t>(share * static_cast<double>(capacity));
  for (std::size_t chunk = part.first_chunk; chunk < part.end_chunk; ++chunk)
    capacity = std::max(capacity, needed(chunk, chunk + 1, kMaxRaise));
  return capacity;
}

template <class Record>
std::span<const std::byte> bytes_of(const std::vector<Record>& records) {
  return std::as_bytes(std::span(records));
}

}  // namespace

TaskList::TaskList(Device& device, const Tasks& tasks)
    : blocks_stream_(device, "grid blocks"),
      atoms_(static_cast<std::size_t>(tasks.natoms)),
      blocks_length_(blocks_length(tasks)),
      borrows_arrays_(tasks.borrows_arrays != 0) {
  // These come first, so that a list that is far too large is refused before it is sorted.
  const auto own = [&](std::size_t bytes) { return borrows_arrays_ ? nullptr : allocate(bytes).get(); };
  pab_pointer_ = own(blocks_length_ * sizeof(double));
  hab_pointer_ = own(blocks_length_ * sizeof(double));
  per_atom_ = allocate(atoms_ * kPerAtom * sizeof(double)).view();
  std::uint64_t room = 0;
  for (std::size_t index = 0; index < static_cast<std::size_t>(tasks.nlevels); ++index) {
    OnLevel& level = levels_.emplace_back(device);
    level.bytes = point_count(tasks, index) * sizeof(double);
    level.grid_pointer = own(level.bytes);
    room += point_count(tasks, index);
  }
  Layout layout(tasks);
  // Together, the workspaces are no larger than the grids. Each part gets a share in proportion to its need.
  room = std::max(room, kSmallestRoom);
  const std::vector<Totals>& totals = layout.outline.totals;
  double wanted = 0;
  for (const Part& part : layout.outline.parts) wanted += static_cast<double>(capacity_for(part, totals, 1));
  for (const Part& part : layout.outline.parts) {
    std::size_t& capacity = levels_[part.level].capacity;
    capacity = std::max<std::size_t>(capacity, capacity_for(part, totals, static_cast<double>(room) / wanted));
  }
  for (OnLevel& level : levels_) level.workspace = allocate(level.capacity * sizeof(double)).view();
  upload_tables(layout);
  outline_ = std::move(layout.outline);
}

const OwnedMemory& TaskList::allocate(std::size_t bytes) {
  device_bytes_ += bytes;
  return owned_.emplace_back(device(), std::max(bytes, sizeof(double)));
}

void TaskList::lend(void* pab, void* hab, void* const* grids) {
  if (!borrows_arrays_) fail(Status::argument, "the task list was made without borrows_arrays");
  if (grids == nullptr && !levels_.empty()) fail(Status::argument, "dev_grids is null");
  const std::lock_guard lock(mutex_);
  pab_pointer_ = pab;
  hab_pointer_ = hab;
  for (OnLevel& level : levels_) level.grid_pointer = *grids++;
}

// In every call, since the caller may have freed what it has lent.
void TaskList::find_arrays(bool needs_pab, bool needs_hab) {
  const auto find = [&](const void* pointer, std::size_t bytes, const char* role) {
    if (bytes == 0) return per_atom_;  // any array, for a kernel argument that is not read
    const BufferView view = memory().view(pointer, bytes, role);
    require_same_device(*blocks_stream_, view, role);
    if (view.offset % sizeof(double) != 0) fail(Status::argument, "{} is not aligned to its elements", role);
    return view;
  };
  pab_ = find(pab_pointer_, needs_pab ? blocks_length_ * sizeof(double) : 0, "dev_pab");
  hab_ = find(hab_pointer_, needs_hab ? blocks_length_ * sizeof(double) : 0, "dev_hab");
  for (OnLevel& level : levels_) level.grid = find(level.grid_pointer, level.bytes, "a grid on the device");
}

void TaskList::upload_tables(const Layout& layout) {
  constexpr std::size_t kAlignment = 128;
  // In the order of kernels/grid/records.cl.
  const std::array tables = {
      bytes_of(layout.levels),           bytes_of(layout.spheres),         bytes_of(layout.pairs),
      bytes_of(layout.bases.primitives), bytes_of(layout.bases.monomials), bytes_of(layout.bases.weights),
      bytes_of(layout.chunks),           bytes_of(layout.bounds),          bytes_of(layout.transforms)};
  std::array<std::uint64_t, tables.size() + 1> offsets = {kAlignment};
  for (std::size_t i = 0; i < tables.size(); ++i)
    offsets[i + 1] = offsets[i] + ceil_div(tables[i].size(), kAlignment) * kAlignment;
  tables_ = allocate(offsets.back()).view();
  const UnprofiledScope unprofiled;
  upload(*blocks_stream_, offsets.data(), tables_, sizeof offsets);
  for (std::size_t i = 0; i < tables.size(); ++i) {
    if (!tables[i].empty()) upload(*blocks_stream_, tables[i].data(), tables_.advanced(offsets[i]), tables[i].size());
  }
  blocks_stream_->synchronize();
}

int TaskList::count(Rule rule, int degree) const {
  if (degree < 0 || degree > kMaxDegree) return 0;
  return outline_.counts[static_cast<std::size_t>(rule)][static_cast<std::size_t>(degree)];
}

Plans TaskList::plans(Selector<Gaussians>& selector) const {
  Plans plans;
  for (const Part& part : outline_.parts)
    plans[static_cast<std::size_t>(part.rule)] = selector.get({ElementType::real8, part.rule});
  return plans;
}

std::vector<TaskList::Pass> TaskList::passes(const Part& part, int raise) const {
  const std::uint64_t room = levels_[part.level].capacity / copies_of(part);
  const std::vector<Totals>& totals = outline_.totals;
  std::vector<Pass> passes;
  for (std::size_t first = part.first_chunk, end = first; first < part.end_chunk; first = end) {
    const Totals& before = totals[first];
    const std::uint64_t base = before.coefficients(raise);
    do {
      ++end;
    } while (end < part.end_chunk && totals[end + 1].coefficients(raise) - base <= room &&
             totals[end + 1].tiles - before.tiles <= kMostTiles);
    passes.push_back({static_cast<int>(part.level), static_cast<int>(first), static_cast<int>(end - first),
                      before.tasks, totals[end].tasks - before.tasks, totals[end].tiles - before.tiles,
                      static_cast<std::uint32_t>(base), part.rule == Rule::general ? static_cast<int>(room) : 0});
  }
  return passes;
}

}  // namespace xs::grid
