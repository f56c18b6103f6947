#include "smm/warm_up.hpp"

#include "runtime/background.hpp"
#include "runtime/memory/memory.hpp"
#include "runtime/runtime.hpp"
#include "smm/stacks.hpp"
#include "smm/transpose.hpp"

namespace xs::smm {

void warm_up_active_gpu() {
  if (!settings().compiles_in_background || runtime().device_count() == 0) return;
  if (runtime().info_of(runtime().active_id()).kind == DeviceKind::cpu) return;
  const std::size_t index = runtime().active_index();
  // Separate jobs, so that a program that ends early waits for only one.
  run_in_background(Priority::normal, [index] { runtime().open(index); });
  // The first allocation compiles the address probe.
  run_in_background(Priority::normal, [index] { const OwnedMemory first(runtime().open(index), 1); });
  run_in_background(Priority::normal, [index] {
    runtime().open(index).state<Selector<Transposes>>().get(Transposes::general_problem(ElementType::real8));
  });
  run_in_background(Priority::normal, [index] {
    runtime().open(index).state<Selector<Stacks>>().get(general_problem(ElementType::real8));
  });
}

}  // namespace xs::smm
