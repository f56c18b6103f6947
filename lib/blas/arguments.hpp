// A call in the terms of the BLAS standard, which every interface fills in, and its way into normal form.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "blas/call.hpp"
#include "libxstream_blas.h"

namespace xs::blas {

enum class Operation { none, transpose, adjoint };

// 'N', 'T' or 'C', in either case.
std::optional<Operation> operation_of(char letter);

// The operands are numbered as in Call: the result (C, y, or B of the triangular routines) is the third.
struct Arguments {
  Routine routine = Routine::gemm;
  ElementType type = ElementType::real8;
  bool is_row_major = false;
  bool is_on_right = false;
  Band triangle = kWhole;
  Operation on_a = Operation::none, on_b = Operation::none;
  bool has_unit_diagonal = false;
  Index m = 1, n = 1, k = 1;  // those that the routine lacks stay 1
  Scalar alpha = 1, beta = 1;
  std::array<Index, 3> strides{};  // leading dimensions and increments

  // From host values of the types that the routine has for them. It may have no beta.
  void read_scalars(const void* alpha_value, const void* beta_value);
};

// The enumerations of CBLAS, whose values our own interface and CLBlast's share.
struct CblasFlags {
  int layout = LIBXSTREAM_COLUMN_MAJOR, side = LIBXSTREAM_LEFT, triangle = LIBXSTREAM_UPPER;
  int trans_a = LIBXSTREAM_NO_TRANSPOSE, diagonal = LIBXSTREAM_NON_UNIT, trans_b = LIBXSTREAM_NO_TRANSPOSE;
};

// All but the scalars. `extents` are m, n and k. A flag that is not of its enumeration throws Status::argument.
Arguments arguments_for(Routine routine, ElementType type, const CblasFlags& flags, const std::array<Index, 3>& extents,
                        const std::array<Index, 3>& strides);

// How an operand lies in memory: lines of adjacent elements, a stride apart. A vector's lines have one element.
struct Storage {
  char name = 0;  // 'A', 'B', 'C', 'x' or 'y'; 0 if the routine has no such operand
  Index length = 0, lines = 0, stride = 0;

  [[nodiscard]] bool is_vector() const { return name == 'x' || name == 'y'; }
  [[nodiscard]] bool has_valid_stride() const { return is_vector() ? stride != 0 : stride >= length; }
  // From the lowest address to the highest; SIZE_MAX if that overflows.
  [[nodiscard]] std::size_t bytes(ElementType type) const;
};

std::array<Storage, 3> storage_of(const Arguments& arguments);

// Which extent, transpose or stride is invalid; empty if none is.
std::string validate(const Arguments& arguments);

// For valid arguments. `places` are the operands' lowest addresses.
template <class Place>
CallIn<Place> normal_form(const Arguments& arguments, const std::array<Place, 3>& places);

}  // namespace xs::blas
