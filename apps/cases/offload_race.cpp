#include "cases/offload_race.hpp"

// The preloaded library and the eigensolver are layers.
#ifdef XS_HAS_LAYERS

#include <algorithm>
#include <cstring>

#include "blas/arguments.hpp"
#include "cases/device_values.hpp"
#include "eigen/solver.hpp"

namespace xs::apps {
namespace {

using blas::Index;
using blas::Routine;
using eigen::Task;

// An array of the routine's own type.
class HostArray {
 public:
  HostArray(ElementType type, const std::vector<double>& values) : type_(type) {
    if (is_double(type)) wide_ = values;
    if (!is_double(type)) narrow_.assign(values.begin(), values.end());
  }

  std::byte* data() {
    return is_double(type_) ? reinterpret_cast<std::byte*>(wide_.data()) : reinterpret_cast<std::byte*>(narrow_.data());
  }
  [[nodiscard]] std::vector<double> values() const {
    return is_double(type_) ? wide_ : std::vector<double>(narrow_.begin(), narrow_.end());
  }

 private:
  ElementType type_;
  std::vector<double> wide_;
  std::vector<float> narrow_;
};

// A heavy diagonal makes the lower triangle well conditioned, both as a positive definite and a triangular matrix.
HostArray random_square(ElementType type, Index n, unsigned seed, bool is_dominant) {
  std::vector<double> values = random_values(type, static_cast<std::size_t>(n * n), seed);
  for (Index i = 0; i < n; ++i) {
    const auto at = static_cast<std::size_t>(i * (n + 1) * parts_of(type));
    if (is_dominant) values[at] = 3 * std::sqrt(n);
    if (is_complex(type)) values[at + 1] = 0;
  }
  return {type, values};
}

// Each contender gets the same operands, and C is the one that it overwrites.
class Contest {
 public:
  Contest(const dense::Crossover& crossover, Index n)
      : type_(crossover.type),
        n_(n),
        index_(std::ranges::find(dense::kOffloaded, crossover.routine) - dense::kOffloaded.begin()),
        has_b_(crossover.routine == "generalized"),
        a_(random_square(type_, is_blas() || has_b_ ? n : 0, 1, true)),
        first_c_(random_square(type_, n, 2, !is_blas() && !is_eigenproblem(task()))),
        b_(has_b_ ? a_ : first_c_),
        c_(first_c_),
        w_(eigen::real_type_of(type_), std::vector<double>(static_cast<std::size_t>(n))) {}

  void reset() {
    c_ = first_c_;
    if (has_b_) b_ = a_;
  }
  // Eigenvectors may differ in sign.
  [[nodiscard]] std::vector<double> result() const {
    return (!is_blas() && is_eigenproblem(task()) ? w_ : c_).values();
  }
  [[nodiscard]] double flops() { return is_blas() ? blas_call().flops() : flops_of(task(), type_, has_b_, n_); }

  void run_on_device(dense::Offload& offload) {
    if (is_blas()) return offload.run(blas_call());
    const auto square = [&](HostArray& array) {
      return blas::HostMatrix::column_major({array.data()}, type_, n_, n_, n_);
    };
    eigen::solve(
        offload.stream(),
        eigen::HostProblem{square(c_), has_b_ ? std::optional(square(b_)) : std::nullopt, {w_.data()}, task()});
    offload.stream().scratch().release();
  }

  void run_on_host(void* routine) { is_blas() ? run_blas(routine) : run_lapack(routine); }

 private:
  static constexpr std::ptrdiff_t kBlasCount = 9;

  [[nodiscard]] bool is_blas() const { return index_ < kBlasCount; }
  [[nodiscard]] Routine blas_routine() const { return static_cast<Routine>(static_cast<int>(Routine::gemm) + index_); }
  [[nodiscard]] Task task() const {
    constexpr std::array kTasks = {Task::vectors, Task::values, Task::vectors, Task::potrf, Task::potri, Task::trtri};
    return kTasks.at(static_cast<std::size_t>(index_ - kBlasCount));
  }

  blas::HostCall blas_call() {
    blas::Arguments arguments =
        blas::arguments_for(blas_routine(), type_, {.triangle = LIBXSTREAM_LOWER}, {n_, n_, n_}, {n_, n_, n_});
    arguments.beta = 1;
    return normal_form(arguments, std::array<blas::HostView, 3>{{{a_.data()}, {b_.data()}, {c_.data()}}});
  }

  void run_blas(void* routine) {
    const Routine which = blas_routine();
    HostArray unit(type_, {1, 0});
    const void *n = &n_, *one = unit.data(), *a = a_.data(), *b = b_.data(), *c = c_.data();
    if (which == Routine::gemm) return HostLibrary::call(routine, {"N", "N", n, n, n, one, a, n, b, n, one, c, n}, 2);
    if (is_triangular(which)) return HostLibrary::call(routine, {"L", "L", "N", "N", n, n, one, a, n, c, n}, 4);
    if (!has_b(which)) return HostLibrary::call(routine, {"L", "N", n, n, one, a, n, one, c, n}, 2);
    HostLibrary::call(routine, {"L", is_rank_update(which) ? "N" : "L", n, n, one, a, n, b, n, one, c, n}, 2);
  }

  void run_lapack(void* routine) {
    const Index first_type = 1;
    Index info = 0;
    std::vector<const void*> arguments = {"L", &n_, c_.data(), &n_};
    if (task() == Task::trtri) arguments.insert(arguments.begin() + 1, "N");
    // Enough for the blocked forms, in elements of any type.
    const Index length = 2 * n_ * n_ + 160 * n_ + 8192;
    if (is_eigenproblem(task())) {
      arguments.insert(arguments.begin(), task() == Task::values ? "N" : "V");
      if (has_b_) arguments.insert(arguments.begin(), &first_type), arguments.insert(arguments.end(), {b_.data(), &n_});
      arguments.push_back(w_.data());
      for (int which = 0; which < 1 + parts_of(type_); ++which) {
        auto& workspace = workspaces_.at(static_cast<std::size_t>(which));
        if (!workspace) workspace = std::make_unique_for_overwrite<double[]>(2 * static_cast<std::size_t>(length));
        arguments.insert(arguments.end(), {workspace.get(), &length});
      }
    }
    arguments.push_back(&info);
    HostLibrary::call(routine, arguments, 2);
    if (info != 0) throw std::runtime_error(formatted("the host's library gives info = {}", static_cast<int>(info)));
  }

  ElementType type_;
  Index n_;
  std::ptrdiff_t index_;  // in dense::kOffloaded
  bool has_b_;
  HostArray a_, first_c_, b_, c_, w_;
  std::array<std::unique_ptr<double[]>, 3> workspaces_;
};

Timing time_of(Contest& contest, const std::function<void()>& run) {
  const Round round = [&](int calls) {
    double seconds = 0;
    for (int done = 0; done < calls; ++done) {
      contest.reset();
      seconds += time_round(
          run, [] {}, 1);
    }
    return seconds / calls;
  };
  round(1);  // it may compile kernels, or start threads
  return time_rounds(round, {.rounds = 5, .seconds_per_round = 0.005, .is_warm = true, .hopeless_seconds = 0.5});
}

Race race_with(const std::function<void(Contest&)>& rival, const HostLibrary& library,
               const dense::Crossover& crossover, Index n) {
  Contest contest(crossover, n);
  void* routine = library.find(crossover.type, host_routine_of(crossover));
  Measurement host{.routine = "host",
                   .type = std::string(name_of(crossover.type)),
                   .problem = formatted("{} {}", crossover.routine, n),
                   .size = n,
                   .timing = time_of(contest, [&] { contest.run_on_host(routine); }),
                   .flops = contest.flops()};
  const std::vector<double> expected = contest.result();
  Measurement device = host;
  device.routine = "offload";
  device.timing = time_of(contest, [&] { rival(contest); });
  device.error = host.error = relative_error(contest.result(), expected);
  // Both have rounding errors.
  device.is_right = host.is_right = *device.error <= 2 * sum_tolerance(crossover.type, static_cast<double>(n));
  return {host, device};
}

}  // namespace

std::string host_routine_of(const dense::Crossover& crossover) {
  const bool has_b = crossover.routine == "generalized";
  const bool is_eigenproblem = has_b || crossover.routine.starts_with("eigen");
  return is_eigenproblem ? std::string(routine_name(Task::vectors, crossover.type, has_b)) : crossover.routine;
}

Race race(dense::Offload& offload, const HostLibrary& library, const dense::Crossover& crossover, Index n) {
  return race_with([&](Contest& contest) { contest.run_on_device(offload); }, library, crossover, n);
}

Race race(void* other, const HostLibrary& library, const dense::Crossover& crossover, Index n) {
  return race_with([&](Contest& contest) { contest.run_on_host(other); }, library, crossover, n);
}

}  // namespace xs::apps

#endif
