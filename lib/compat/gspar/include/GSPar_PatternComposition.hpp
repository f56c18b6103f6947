#ifndef LIBXSTREAM_GSPAR_PATTERN_COMPOSITION_HPP
#define LIBXSTREAM_GSPAR_PATTERN_COMPOSITION_HPP

#include "GSPar_PatternMap.hpp"
#include "GSPar_PatternReduce.hpp"

namespace GSPar {
namespace Pattern {

// Runs patterns in order over the same dimensions. They pass data through their host arrays or MemoryObjects.
class PatternComposition {
 public:
  // The patterns stay the caller's.
  template <class... Patterns>
  PatternComposition(Patterns*... patterns) {
    for (BaseParallelPattern* pattern : std::vector<BaseParallelPattern*>{patterns...}) addPattern(pattern);
  }
  virtual ~PatternComposition() = default;

  PatternComposition& addPattern(BaseParallelPattern* pattern);
  BaseParallelPattern* getPattern(std::size_t index) const;
  // For every pattern, ahead of its own extra code.
  PatternComposition& addExtraKernelCode(const std::string& code);

  template <class Instance>
  PatternComposition& compilePatterns(const Driver::Dimensions& dimensions) {
    compile_for(dimensions);
    return *this;
  }
  // No pattern runs unless all can.
  template <class Instance>
  void run(const Driver::Dimensions& dimensions) {
    run_over(dimensions);
  }
  template <class Instance>
  void run() {
    run_over(dimensions_);
  }

  // It owns the clones of the patterns; getPattern() gives them.
  template <class Instance>
  PatternComposition* clone() const {
    auto copy = std::make_unique<PatternComposition>(*this);
    copy->owned_.clear();
    for (BaseParallelPattern*& pattern : copy->patterns_) {
      copy->owned_.push_back(std::shared_ptr<BaseParallelPattern>(pattern->clone<Instance>()));
      pattern = copy->owned_.back().get();
    }
    return copy.release();
  }

 private:
  void compile_for(const Driver::Dimensions& dimensions);
  void run_over(const Driver::Dimensions& dimensions);

  std::vector<BaseParallelPattern*> patterns_;
  std::vector<std::shared_ptr<BaseParallelPattern>> owned_;
  std::string extra_code_;
  Driver::Dimensions dimensions_;
};

}  // namespace Pattern
}  // namespace GSPar

#endif
