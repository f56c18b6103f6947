// This process's place in an MPI job, as its launcher tells it.
#pragma once

#include <functional>
#include <optional>

namespace xs {

struct Rank {
  int index = 0;
  int count = 0;  // 0 where the launcher does not say
};

// Looks up an environment variable. Gives nothing unless it holds a number from 0 up.
using NumberNamed = std::function<std::optional<int>(const char*)>;

// Nothing without a launcher.
std::optional<Rank> rank_from(const NumberNamed& number);
// The rank among those of this node, or else the rank itself, or else 0.
int local_rank_from(const NumberNamed& number);

}  // namespace xs
