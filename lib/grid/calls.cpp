// Collocation and integration of a task list.
#include "grid/task_list.hpp"
#include "runtime/memory/transfer.hpp"
#include "runtime/profile/profile.hpp"
#include "runtime/stream/event.hpp"
#include "support/integers.hpp"

namespace xs::grid {
namespace {

Array reals(const BufferView& view) { return {view, sizeof(double)}; }

Grid item_for_each(int tasks) { return {static_cast<std::size_t>(ceil_div(tasks, kLanes)), kLanes}; }

void wait_for(Stream& earlier, Stream& later) {
  Event event;
  event.record(earlier);
  event.hold_back(later);
}

void store_derivatives(const std::vector<double>& per_atom, double* forces, double* virial) {
  if (virial != nullptr) std::fill_n(virial, 9, 0.0);
  for (std::size_t atom = 0; atom < per_atom.size() / kPerAtom; ++atom) {
    const double* sums = &per_atom[atom * kPerAtom];
    if (forces != nullptr) std::copy_n(sums, 3, forces + 3 * atom);
    if (virial != nullptr) std::transform(virial, virial + 9, sums + 3, virial, std::plus());
  }
}

}  // namespace

void TaskList::require_blocks(std::span<const double> blocks, const char* name) const {
  if (blocks.size() < blocks_length_)
    fail(Status::argument, "{} has {} elements, but the tasks' blocks end at {}", name, blocks.size(), blocks_length_);
  if (!blocks.empty()) static_cast<void>(memory().pinned_for(blocks.data(), blocks.size_bytes(), name));
}

void TaskList::require_grids(const double* const* grids) const {
  if (grids == nullptr && !levels_.empty()) fail(Status::argument, "grids is null");
  for (const OnLevel& level : levels_) {
    if (level.bytes > 0) static_cast<void>(memory().pinned_for(*grids, level.bytes, "a grid"));
    ++grids;
  }
}

void TaskList::finish_step(const char* name, Stream& stream) const {
  if (after_step) after_step(name, stream);
}

void TaskList::join_levels() {
  for (const OnLevel& level : levels_) wait_for(*level.stream, *blocks_stream_);
}

void TaskList::run(const char* routine, const Plans& plans, const std::function<void()>& enqueue) {
  const auto& plan = plans[0] ? plans[0] : plans[1];
  Usage* usage = nullptr;
  if (plan && is_profiling() && !UnprofiledScope::is_active()) {
    const std::string rules = plans[0] && plans[1] ? "both rules" : Gaussians::describe(plan->problem);
    usage = profile().usage({routine, device().info().name, "d", rules, plan->choice.variant});
  }
  CountedCall counted(usage);
  const UnprofiledScope unprofiled;
  const std::lock_guard lock(mutex_);
  try {
    enqueue();
    blocks_stream_->synchronize();
    for (const OnLevel& level : levels_) level.stream->synchronize();
  } catch (...) {
    // No copy may outlast the call. The next one starts afresh, so the streams need not stay failed.
    for (const OnLevel& level : levels_) level.stream->reset();
    blocks_stream_->reset();
    throw;
  }
  std::size_t bytes = blocks_length_ * sizeof(double);
  for (const OnLevel& level : levels_) bytes += level.bytes;
  counted.commit({.bytes = static_cast<double>(bytes), .entries = static_cast<double>(outline_.totals.back().tasks)});
}

void TaskList::collocate_part(Gaussians::Plan& plan, const Part& part, const Function& function) {
  const OnLevel& level = levels_[part.level];
  const Array tables(tables_, 1), workspace = reals(level.workspace);
  for (const Pass& pass : passes(part, function.raise)) {
    plan.expand.launch(*level.stream, item_for_each(pass.tasks), nullptr, tables, pass.level, pass.first_task,
                       pass.tasks, function.raise, pass.base, workspace, pass.spare, function.terms,
                       function.term_count, function.scale, reals(pab_));
    finish_step("expand", *level.stream);
    plan.gather.launch(*level.stream, {pass.tiles, kLanes}, nullptr, tables, pass.level, pass.first_chunk, pass.chunks,
                       function.raise, pass.base, workspace, reals(level.grid));
    finish_step("gather", *level.stream);
  }
  level.stream->flush();
}

void TaskList::collocate(const Plans& plans, int func, std::span<const double> pab, double* const* grids) {
  const Function function = function_of(func);
  require_blocks(pab, "pab");
  require_grids(grids);
  run("collocate", plans, [&] {
    find_arrays(true, false);
    if (blocks_length_ > 0) upload(*blocks_stream_, pab.data(), pab_, blocks_length_ * sizeof(double));
    finish_step("copies", *blocks_stream_);
    Event uploaded;
    uploaded.record(*blocks_stream_);
    for (const OnLevel& level : levels_) {
      if (level.bytes > 0) fill_zero(*level.stream, level.grid, level.bytes);
      uploaded.hold_back(*level.stream);
    }
    // The finest level is usually the first, so the largest copy has the most kernels to overlap.
    for (const Part& part : outline_.parts) collocate_part(*plans[static_cast<std::size_t>(part.rule)], part, function);
    for (std::size_t index = 0; index < levels_.size(); ++index) {
      const OnLevel& level = levels_[index];
      if (level.bytes > 0) download(*level.stream, level.grid, grids[index], level.bytes);
      finish_step("copies", *level.stream);
    }
    join_levels();
  });
}

void TaskList::integrate_part(Gaussians::Plan& plan, const Part& part, const Function& function, int derivatives) {
  const OnLevel& level = levels_[part.level];
  const Array tables(tables_, 1), workspace = reals(level.workspace);
  const int raise = function.raise + (derivatives == kPerAtom ? 2 : derivatives > 0 ? 1 : 0);
  for (const Pass& pass : passes(part, raise)) {
    const Grid teams = {static_cast<std::size_t>(ceil_div(pass.tasks, plan.teams * plan.run)),
                        static_cast<std::size_t>(plan.teams * kLanes)};
    plan.integrate.launch(*level.stream, teams, nullptr, tables, pass.level, pass.first_task, pass.tasks, raise,
                          pass.base, workspace, plan.run, reals(level.grid));
    finish_step("integrate", *level.stream);
    plan.contract.launch(*level.stream, item_for_each(pass.tasks), nullptr, tables, pass.level, pass.first_task,
                         pass.tasks, raise, pass.base, workspace, pass.spare, function.terms, function.term_count,
                         function.scale, reals(pab_), reals(hab_), derivatives, reals(per_atom_));
    finish_step("contract", *level.stream);
  }
  level.stream->flush();
}

void TaskList::integrate(const Plans& plans, const Integration& call) {
  const Function function = function_of(call.tau ? kTau : kDensity);
  const int derivatives = call.virial != nullptr ? kPerAtom : call.forces != nullptr ? 3 : 0;
  if (derivatives > 0) require_blocks(call.pab, "pab");
  require_blocks(call.hab, "hab");
  require_grids(call.grids);
  const std::size_t block_bytes = blocks_length_ * sizeof(double);
  std::vector<double> per_atom(derivatives > 0 ? atoms_ * kPerAtom : 0);
  run("integrate", plans, [&] {
    find_arrays(derivatives > 0, true);
    if (block_bytes > 0) fill_zero(*blocks_stream_, hab_, block_bytes);
    if (!per_atom.empty()) fill_zero(*blocks_stream_, per_atom_, per_atom.size() * sizeof(double));
    if (derivatives > 0 && block_bytes > 0) upload(*blocks_stream_, call.pab.data(), pab_, block_bytes);
    Event prepared;
    prepared.record(*blocks_stream_);
    // The coarse levels come first, so that their kernels overlap the largest copy.
    for (std::size_t index = levels_.size(); index-- > 0;) {
      const OnLevel& level = levels_[index];
      if (level.capacity == 0) continue;
      upload(*level.stream, call.grids[index], level.grid, level.bytes);
      prepared.hold_back(*level.stream);
      finish_step("copies", *level.stream);
      for (const Part& part : outline_.parts) {
        if (part.level == index)
          integrate_part(*plans[static_cast<std::size_t>(part.rule)], part, function, derivatives);
      }
    }
    join_levels();
    if (block_bytes > 0) download(*blocks_stream_, hab_, call.hab.data(), block_bytes);
    if (!per_atom.empty()) download(*blocks_stream_, per_atom_, per_atom.data(), per_atom.size() * sizeof(double));
    finish_step("copies", *blocks_stream_);
    std::ranges::fill(call.hab.subspan(blocks_length_), 0.0);
  });
  store_derivatives(per_atom, call.forces, call.virial);
}

}  // namespace xs::grid
