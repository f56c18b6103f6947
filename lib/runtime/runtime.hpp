#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/device/device.hpp"
#include "runtime/device/device_selection.hpp"
#include "runtime/device/inventory.hpp"

namespace xs {

// The process's devices, and which of them is active.
class Runtime {
 public:
  Runtime();

  [[nodiscard]] const Inventory& inventory() const { return inventory_; }
  [[nodiscard]] const Selection& selection() const { return selection_; }
  [[nodiscard]] int device_count() const { return static_cast<int>(selection_.visible.size()); }
  void require_device() const;
  [[nodiscard]] const DeviceInfo& info_of(int id) const;

  // The default device: the process's rank on its node, modulo the number of devices.
  [[nodiscard]] int id_of_rank() const;
  // DBCSR and ELPA ask for device (global rank % number of devices), which can put all ranks of a node on one device.
  // This maps that id to id_of_rank(), until a request for another shows that the program chooses by itself.
  int id_meant_by(int id);
  void set_active_device(int id);
  // Overrides the active device for the calling thread; -1 ends that.
  void set_thread_device(int id) const;
  [[nodiscard]] int active_id() const;
  // The active device's index in the inventory.
  [[nodiscard]] std::size_t active_index() const;
  Device& active_device() { return open(active_index()); }

  // By index in the inventory. The context is made on the first call.
  Device& open(std::size_t index);
  [[nodiscard]] Device* find_open(std::size_t index) const {
    return slots_[index].device.load(std::memory_order_acquire);
  }

  // Waits for all work, and frees pooled memory. Contexts and programs stay, so handles remain valid and a second start
  // is free.
  void finalize();

 private:
  struct Slot {
    std::mutex mutex;
    std::atomic<Device*> device = nullptr;
  };

  void check_id(int id) const;

  Inventory inventory_;
  Selection selection_;
  std::deque<Slot> slots_;
  std::atomic<int> active_id_ = 0;
  std::atomic<bool> names_its_devices_ = false;
};

Runtime& runtime();

// A GPU node must not run on its CPU unnoticed. `what` is a clause, such as "DBCSR's stacks run".
void warn_if_on_unasked_cpu(const char* what);
// Finalizes and prints the profile at exit. Opening a device arranges this too.
void finish_at_exit();

}  // namespace xs
