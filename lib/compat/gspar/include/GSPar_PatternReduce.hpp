#ifndef LIBXSTREAM_GSPAR_PATTERN_REDUCE_HPP
#define LIBXSTREAM_GSPAR_PATTERN_REDUCE_HPP

#include "GSPar_BaseParallelPattern.hpp"

namespace GSPar {
namespace Pattern {

// Combines the elements of one parameter into another, of one element. GSPAR_PARAM_INOUT folds in its old value.
class Reduce : public BaseParallelPattern {
 public:
  // `operation` is + * & | ^ && ||, min, max, or an associative and commutative function of the extra code.
  Reduce(const std::string& input, const std::string& operation, const std::string& output)
      : BaseParallelPattern(input, operation, output) {}

  template <class Instance>
  Reduce* clone() const {
    return new Reduce(*this);
  }

 private:
  BaseParallelPattern* duplicate() const override { return new Reduce(*this); }
};

}  // namespace Pattern
}  // namespace GSPar

#endif
