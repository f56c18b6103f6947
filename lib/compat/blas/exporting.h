/* For the files that define the exported routines. A macro there defines one routine in one type under one name. */
#ifndef XS_COMPAT_BLAS_EXPORTING_H
#define XS_COMPAT_BLAS_EXPORTING_H

#include <stddef.h>

#include "compat/blas/dispatch.h"

typedef const char* Flag;
typedef const void* Integer; /* as wide as those of the caller's BLAS */
typedef const void* Input;
typedef size_t Length; /* of a string. Fortran passes them last, and they go on to the next BLAS */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists */
/* Such a macro gets an ID: (symbol, the dcopy of its library, bits of an integer, type's letter, FortranRoutine). */
#define NAME_IN(function, dcopy, bits, letter, which) function
#define SYMBOL_IN(function, dcopy, bits, letter, which) .name = #function, .dcopy_name = #dcopy, .usual_bits = bits
#define ROUTINE_IN(function, dcopy, bits, letter, which) .routine = which, .type = #letter[0]

/* The last arguments initialize a FortranCall. */
#define OFFLOAD_OR_PASS_ON(id, system_library, arguments, ...)                          \
  static Symbol symbol = {SYMBOL_IN id, .library = system_library};                     \
  FortranCall call = {ROUTINE_IN id, __VA_ARGS__};                                      \
  __typeof__(NAME_IN id)* next = dispatch(&symbol, __builtin_return_address(0), &call); \
  if (next != NULL) next arguments

/* The plain name, that for 64-bit integers, and those in the wheels of SciPy and NumPy. */
#define FORTRAN(DEFINE, letter, stem, which)                         \
  DEFINE((letter##stem##_, dcopy_, 32, letter, which))               \
  DEFINE((letter##stem##_64_, dcopy_64_, 64, letter, which))         \
  DEFINE((scipy_##letter##stem##_, scipy_dcopy_, 32, letter, which)) \
  DEFINE((scipy_##letter##stem##_64_, scipy_dcopy_64_, 64, letter, which))

#define FORTRAN_REAL(DEFINE, stem, which) FORTRAN(DEFINE, s, stem, which) FORTRAN(DEFINE, d, stem, which)
#define FORTRAN_COMPLEX(DEFINE, stem, which) FORTRAN(DEFINE, c, stem, which) FORTRAN(DEFINE, z, stem, which)
#define FORTRAN_ALL(DEFINE, stem, which) FORTRAN_REAL(DEFINE, stem, which) FORTRAN_COMPLEX(DEFINE, stem, which)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
