// Building a GEMM kernel, with its first-use check: whole numbers, whose products every type holds exactly.
#include <algorithm>
#include <cstring>
#include <vector>

#include "blas/sequence.hpp"
#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"
#include "runtime/profile/profile.hpp"

namespace xs::blas {
namespace {

Scalar whole_number(ElementType type, Index row, Index column, Index salt) {
  const auto part = [&](Index seed) {
    return static_cast<double>((row * 31 + column * 17 + row * column + seed) % 13 - 6);
  };
  return {part(salt), is_complex(type) ? part(salt + 5) : 0.0};
}

// A matrix of whole_number()s, or what is made of them.
template <class Value>
std::vector<std::byte> image_of(ElementType type, Index rows, Index columns, bool by_rows, const Value& value) {
  std::vector<std::byte> image(static_cast<std::size_t>(rows * columns) * size_of(type));
  for (Index index = 0; index < rows * columns; ++index) {
    // Adding zero takes the sign from a zero, which depends on the order of the sum.
    const Scalar wide =
        (by_rows ? value(index / columns, index % columns) : value(index % rows, index / rows)) + Scalar(0, 0);
    const std::complex<float> narrow(wide);
    std::memcpy(&image[static_cast<std::size_t>(index) * size_of(type)],
                is_double(type) ? static_cast<const void*>(&wide) : &narrow, size_of(type));
  }
  return image;
}

class Operand {
 public:
  Operand(Stream& stream, ElementType type, Index rows, Index columns, bool by_rows, Index salt)
      : scratch_(stream, static_cast<std::size_t>(rows * columns) * size_of(type)),
        matrix_{scratch_.view(), type, rows, columns, by_rows ? columns : 1, by_rows ? 1 : rows} {
    const auto image =
        image_of(type, rows, columns, by_rows, [&](Index i, Index j) { return whole_number(type, i, j, salt); });
    upload(stream, image.data(), matrix_.data, image.size());
  }
  [[nodiscard]] const Matrix& matrix() const { return matrix_; }

 private:
  Scratch scratch_;
  Matrix matrix_;
};

std::string check(Device& device, GemmKernel& kernel, ElementType type, const OperandForm& form) {
  const UnprofiledScope unprofiled;
  const ScopedStream stream(device, "first-use check");
  // More than a tile, and more than all stages hold, each with a ragged end.
  const Index rest = form.is_aligned ? 4 : 3, k = 160 + rest;
  const Index m = std::min(kernel.tiling.rows, 256) + rest, n = std::min(kernel.tiling.columns, 128) + rest;
  const Operand a(*stream, type, m, k, form.a_by_rows, 0), b(*stream, type, n, k, form.b_by_rows, 1),
      c(*stream, type, m, n, false, 2);
  Sequence sequence(*stream, device.state<Kernels>());
  sequence.perform(nullptr, nullptr);
  launch_gemm(sequence, kernel, {2, a.matrix(), b.matrix().transposed(), 3, c.matrix()}, k,
              form.conjugates_a ? kConjugateA : 0);

  // The numbers repeat after 13 rows, so that few sums are needed here.
  constexpr Index kPeriod = 13;
  std::array<Scalar, kPeriod * kPeriod> sums{};
  for (Index pair = 0; pair < kPeriod * kPeriod; ++pair) {
    for (Index p = 0; p < k; ++p) {
      const Scalar left = whole_number(type, pair % kPeriod, p, 0);
      sums.at(static_cast<std::size_t>(pair)) +=
          (form.conjugates_a ? std::conj(left) : left) * whole_number(type, pair / kPeriod, p, 1);
    }
  }
  const auto expected = image_of(type, m, n, false, [&](Index i, Index j) {
    return 2.0 * sums.at(static_cast<std::size_t>(i % kPeriod + j % kPeriod * kPeriod)) +
           3.0 * whole_number(type, i, j, 2);
  });
  std::vector<std::byte> actual(expected.size());
  download(*stream, c.matrix().data, actual.data(), actual.size());
  const auto wrong =
      static_cast<std::size_t>(std::mismatch(actual.begin(), actual.end(), expected.begin()).first - actual.begin());
  return wrong == actual.size()
             ? ""
             : formatted("element {} of a {}x{}x{} product is wrong", wrong / size_of(type), m, n, k);
}

}  // namespace

std::unique_ptr<GemmKernel> build_gemm(Device& device, const GemmProblem& problem, const GemmCandidate& candidate,
                                       const OperandForm& form) {
  const ProgramSource source = candidate.variant->source(device.info(), problem, candidate.choice.parameters, form);
  const auto adopt = [&](const cl::Program& program) {
    return std::unique_ptr<GemmKernel>(new GemmKernel{
        {program, "gemm", source.label}, candidate.variant->tiling(candidate.choice.parameters), candidate.choice});
  };
  return adopt(device.programs().get(source, [&](const cl::Program& fresh) -> std::string {
    try {
      return check(device, *adopt(fresh), problem.type, form);
    } catch (const cl::Error& error) {
      // Some drivers find only at the launch that a kernel needs more registers or local memory than there are.
      if (error.err() != CL_OUT_OF_RESOURCES && error.err() != CL_INVALID_WORK_GROUP_SIZE) throw;
      fail(Status::build, "{} does not launch on {}: {}", source.label, device.info().name, current_error().what());
    }
  }));
}

}  // namespace xs::blas
