#ifndef LIBXSTREAM_GSPAR_PATTERN_MAP_HPP
#define LIBXSTREAM_GSPAR_PATTERN_MAP_HPP

#include "GSPar_BaseParallelPattern.hpp"

namespace GSPar {
namespace Pattern {

// Runs the body for each index x, y and z. It also sees gspar_min_x, gspar_max_x, and the batch's item as
// gspar_batch_x.
class Map : public BaseParallelPattern {
 public:
  Map(const std::string& body) : BaseParallelPattern(body) {}

  template <class Instance>
  Map* clone() const {
    return new Map(*this);
  }

 private:
  BaseParallelPattern* duplicate() const override { return new Map(*this); }
};

}  // namespace Pattern
}  // namespace GSPar

#endif
