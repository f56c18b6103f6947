#include "runtime/rank.hpp"

#include <initializer_list>

namespace xs {
namespace {

std::optional<int> first_of(const NumberNamed& number, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const std::optional<int> value = number(name)) return value;
  }
  return std::nullopt;
}

}  // namespace

// In each list: Open MPI, MVAPICH 2 and 3, PALS, then the process managers of MPICH and Intel MPI. Slurm comes last,
// since an mpirun inside a Slurm job passes on the variables of the daemon that it started there.
std::optional<Rank> rank_from(const NumberNamed& number) {
  auto index = first_of(number, {"OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "MVP_COMM_WORLD_RANK", "PALS_RANKID",
                                 "PMI_RANK", "PMIX_RANK"});
  // A batch script has SLURM_PROCID too, but only srun starts a step.
  if (!index && number("SLURM_STEP_ID")) index = number("SLURM_PROCID");
  if (!index) return std::nullopt;
  return Rank{*index, first_of(number, {"OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "MVP_COMM_WORLD_SIZE",
                                        "PMI_SIZE", "SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"})
                          .value_or(0)};
}

int local_rank_from(const NumberNamed& number) {
  if (const auto local =
          first_of(number, {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_RANK",
                            "PALS_LOCAL_RANKID", "MPI_LOCALRANKID", "PMI_LOCAL_RANK"})) {
    return *local;
  }
  const int index = rank_from(number).value_or(Rank{}).index;
  const bool is_slurms_task = !rank_from(number) || number("SLURM_PROCID").value_or(index) == index;
  return is_slurms_task ? number("SLURM_LOCALID").value_or(index) : index;
}

}  // namespace xs
