// What GSParLib's Map and Reduce share. `Instance` is that of either driver, and makes no difference.
#ifndef LIBXSTREAM_GSPAR_BASE_PARALLEL_PATTERN_HPP
#define LIBXSTREAM_GSPAR_BASE_PARALLEL_PATTERN_HPP

#include <typeinfo>

#include "GSPar_CUDA.hpp"

namespace GSPar {
namespace Pattern {

enum ParameterDirection {
  GSPAR_PARAM_NONE,  // not passed
  GSPAR_PARAM_IN,
  GSPAR_PARAM_OUT,
  GSPAR_PARAM_INOUT,
  GSPAR_PARAM_PRESENT  // a MemoryObject that is not copied
};

enum ParameterValueType { GSPAR_PARAM_VALUE, GSPAR_PARAM_POINTER };

}  // namespace Pattern

namespace detail {

struct PatternState;

// A parameter without its C++ type.
struct Binding {
  enum Kind { placeholder, value, array, memory };

  template <class T>
  static Binding of(Kind kind, const void* data, std::size_t bytes, Pattern::ParameterDirection direction) {
    using Element = std::remove_all_extents_t<T>;
    static_assert(!std::is_pointer<Element>::value,
                  "a kernel cannot follow host pointers; pass an array with its size");
    const std::size_t size =
        std::is_void<T>::value ? 0 : sizeof(std::conditional_t<std::is_void<T>::value, char, Element>);
    return {kind, typeid(Element).name(), size, std::is_const<T>::value, data, bytes, direction, kind != value, false};
  }

  Kind kind;
  const char* mangled_type;
  std::size_t type_size;
  bool is_const;
  const void* data;
  std::size_t bytes;
  Pattern::ParameterDirection direction;
  bool is_array;
  bool is_batched;
};

}  // namespace detail

namespace Pattern {

// For one thread at a time; give each thread a clone.
class BaseParallelPattern {
 public:
  BaseParallelPattern& operator=(const BaseParallelPattern&) = delete;
  virtual ~BaseParallelPattern();

  // Copies the value. Setting a name again with the same type compiles nothing.
  template <class T>
  BaseParallelPattern& setParameter(const std::string& name, const T& value) {
    static_assert(!std::is_array<T>::value, "pass an array with its size in bytes");
    return bind(name, Binding::of<T>(Binding::value, &value, sizeof value, GSPAR_PARAM_IN));
  }
  // Keeps the pointer, and copies the array on every run.
  template <class T>
  BaseParallelPattern& setParameter(const std::string& name, std::size_t bytes, T* array,
                                    ParameterDirection direction = GSPAR_PARAM_IN) {
    return bind(name, Binding::of<T>(Binding::array, array, bytes, direction));
  }
  template <class T, class Allocator>
  BaseParallelPattern& setParameter(const std::string& name, std::vector<T, Allocator>& array,
                                    ParameterDirection direction = GSPAR_PARAM_IN) {
    return setParameter(name, array.size() * sizeof(T), array.data(), direction);
  }
  template <class T, class Allocator>
  BaseParallelPattern& setParameter(const std::string& name, const std::vector<T, Allocator>& array,
                                    ParameterDirection direction = GSPAR_PARAM_IN) {
    return setParameter(name, array.size() * sizeof(T), array.data(), direction);
  }
  template <class T, std::size_t size>
  BaseParallelPattern& setParameter(const std::string& name, std::array<T, size>& array,
                                    ParameterDirection direction = GSPAR_PARAM_IN) {
    return setParameter(name, size * sizeof(T), array.data(), direction);
  }
  template <class T, std::size_t size>
  BaseParallelPattern& setParameter(const std::string& name, const std::array<T, size>& array,
                                    ParameterDirection direction = GSPAR_PARAM_IN) {
    return setParameter(name, size * sizeof(T), array.data(), direction);
  }
  // Borrows the memory. `Pointer` is its type in the kernel, such as float*.
  template <class Pointer>
  BaseParallelPattern& setParameter(const std::string& name, Driver::OpenCL::MemoryObject* memory,
                                    ParameterDirection direction = GSPAR_PARAM_IN) {
    return bind(name, Binding::of<std::remove_pointer_t<Pointer>>(Binding::memory, memory, 0, direction));
  }
  // Enough to compile with. T is the full type, such as float*.
  template <class T>
  BaseParallelPattern& setParameterPlaceholder(const std::string& name, ParameterValueType kind = GSPAR_PARAM_POINTER,
                                               ParameterDirection direction = GSPAR_PARAM_IN, bool batched = false) {
    Binding binding = Binding::of<std::remove_pointer_t<T>>(Binding::placeholder, nullptr, 0, direction);
    binding.is_array = kind == GSPAR_PARAM_POINTER;
    binding.is_batched = batched;
    return bind(name, binding);
  }

  // Runs that many items in one launch; 0 turns batches off. The dimensions describe one item.
  BaseParallelPattern& setBatchSize(std::size_t items);
  // An array for each item. The table is read on every run.
  template <class T>
  BaseParallelPattern& setBatchedParameter(const std::string& name, std::size_t bytesEach, T* const* arrays,
                                           ParameterDirection direction = GSPAR_PARAM_IN) {
    Binding binding = Binding::of<T>(Binding::array, arrays, bytesEach, direction);
    binding.is_batched = true;
    return bind(name, binding);
  }
  // A scalar for each item, read on every run.
  template <class T>
  BaseParallelPattern& setBatchedParameter(const std::string& name, const T* values) {
    Binding binding = Binding::of<const T>(Binding::array, values, sizeof(T), GSPAR_PARAM_IN);
    binding.is_array = false;
    binding.is_batched = true;
    return bind(name, binding);
  }

  // Types, macros and functions, which accumulate ahead of the kernel.
  BaseParallelPattern& addExtraKernelCode(const std::string& code);
  BaseParallelPattern& setKernelName(const std::string& name);
  // In place of x, y and z.
  BaseParallelPattern& setStdVarNames(const std::array<std::string, 3>& names);
  BaseParallelPattern& setGpuIndex(std::size_t index);
  // Null if there is no such device.
  template <class Instance>
  Driver::OpenCL::Device* getGpu() const {
    return device();
  }

  // 0 leaves the choice to the library, which Reduce always does.
  BaseParallelPattern& setNumThreadsPerBlockFor(int dimension, unsigned long threads);
  BaseParallelPattern& setNumThreadsPerBlockForX(unsigned long threads) { return setNumThreadsPerBlockFor(0, threads); }
  BaseParallelPattern& setNumThreadsPerBlockForY(unsigned long threads) { return setNumThreadsPerBlockFor(1, threads); }
  BaseParallelPattern& setNumThreadsPerBlockForZ(unsigned long threads) { return setNumThreadsPerBlockFor(2, threads); }
  BaseParallelPattern& setNumThreadsPerBlock(unsigned long x, unsigned long y, unsigned long z) {
    return setNumThreadsPerBlockForX(x).setNumThreadsPerBlockForY(y).setNumThreadsPerBlockForZ(z);
  }

  template <class Instance>
  BaseParallelPattern& compile(const Driver::Dimensions& dimensions) {
    compile_for(dimensions);
    return *this;
  }
  // Compiles if needed, and returns when the outputs are on the host.
  template <class Instance>
  void run(const Driver::Dimensions& dimensions) {
    run_over(&dimensions);
  }
  // Over the dimensions of the last compile or run.
  template <class Instance>
  void run() {
    run_over(nullptr);
  }

  // Shares the compiled kernels and what the parameters point to, and has a stream and device memory of its own.
  template <class Instance>
  BaseParallelPattern* clone() const {
    return duplicate();
  }

 protected:
  explicit BaseParallelPattern(const std::string& body);
  BaseParallelPattern(const std::string& input, const std::string& operation, const std::string& output);
  BaseParallelPattern(const BaseParallelPattern& other);

 private:
  friend struct detail::Access;
  using Binding = detail::Binding;

  virtual BaseParallelPattern* duplicate() const = 0;
  BaseParallelPattern& bind(const std::string& name, const Binding& binding);
  Driver::OpenCL::Device* device() const;
  void compile_for(const Driver::Dimensions& dimensions);
  void run_over(const Driver::Dimensions* dimensions);

  std::unique_ptr<detail::PatternState> state_;
};

}  // namespace Pattern
}  // namespace GSPar

// Programs use these with and without their namespace.
using GSPar::Pattern::GSPAR_PARAM_IN;
using GSPar::Pattern::GSPAR_PARAM_INOUT;
using GSPar::Pattern::GSPAR_PARAM_NONE;
using GSPar::Pattern::GSPAR_PARAM_OUT;
using GSPar::Pattern::GSPAR_PARAM_POINTER;
using GSPar::Pattern::GSPAR_PARAM_PRESENT;
using GSPar::Pattern::GSPAR_PARAM_VALUE;

#endif
