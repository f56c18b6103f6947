#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <span>

#include "grid/family.hpp"
#include "grid/functions.hpp"
#include "grid/layout.hpp"
#include "runtime/memory/memory.hpp"

namespace xs::grid {

// By rule. One that a list does not use may be null.
using Plans = std::array<std::shared_ptr<Gaussians::Plan>, kRules.size()>;

// The host's arrays for an integration. `forces` and `virial` may be null, and without both `pab` may be empty.
struct Integration {
  bool tau = false;
  std::span<const double> pab;
  const double* const* grids = nullptr;
  std::span<double> hab;
  double* forces = nullptr;
  double* virial = nullptr;
};

// Tasks on a device, with all the memory that they need. Each level has a stream, so that its copies overlap the
// others' kernels. Calls block, and take turns.
class TaskList {
 public:
  // The tasks have been validated.
  TaskList(Device& device, const Tasks& tasks);

  [[nodiscard]] Device& device() const { return blocks_stream_->device(); }
  [[nodiscard]] int count(Rule rule, int degree) const;
  [[nodiscard]] std::size_t device_bytes() const { return device_bytes_; }
  [[nodiscard]] Plans plans(Selector<Gaussians>& selector) const;

  void lend(void* pab, void* hab, void* const* grids);
  void collocate(const Plans& plans, int func, std::span<const double> pab, double* const* grids);
  void integrate(const Plans& plans, const Integration& call);

  // For benchmarks: called after each step is enqueued, with its name.
  std::function<void(const char*, Stream&)> after_step;

 private:
  struct OnLevel {
    ScopedStream stream;
    std::size_t bytes = 0;     // of the grid
    std::size_t capacity = 0;  // of the workspace, in coefficients
    void* grid_pointer = nullptr;
    BufferView grid, workspace;

    explicit OnLevel(Device& device) : stream(device, "grid level") {}
  };

  // As many chunks of a part as the workspace holds.
  struct Pass {
    int level, first_chunk, chunks, first_task, tasks;
    std::size_t tiles;
    std::uint32_t base;  // the number of its first coefficient
    int spare;           // where the general rule has its Cartesian coefficients
  };

  const OwnedMemory& allocate(std::size_t bytes);
  void find_arrays(bool needs_pab, bool needs_hab);
  void upload_tables(const Layout& layout);
  [[nodiscard]] std::vector<Pass> passes(const Part& part, int raise) const;
  void require_blocks(std::span<const double> blocks, const char* name) const;
  void require_grids(const double* const* grids) const;
  void run(const char* routine, const Plans& plans, const std::function<void()>& enqueue);
  void collocate_part(Gaussians::Plan& plan, const Part& part, const Function& function);
  void integrate_part(Gaussians::Plan& plan, const Part& part, const Function& function, int derivatives);
  void join_levels();
  void finish_step(const char* name, Stream& stream) const;

  std::mutex mutex_;
  std::deque<OwnedMemory> owned_;
  std::size_t device_bytes_ = 0;
  ScopedStream blocks_stream_;
  std::deque<OnLevel> levels_;
  Outline outline_;
  std::size_t atoms_, blocks_length_;
  bool borrows_arrays_;
  void *pab_pointer_ = nullptr, *hab_pointer_ = nullptr;
  BufferView tables_, pab_, hab_, per_atom_;
};

}  // namespace xs::grid
