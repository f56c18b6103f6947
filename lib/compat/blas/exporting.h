/* For the files that define the exported routines. A macro there defines one routine in one type under one name. */
#ifndef XS_COMPAT_BLAS_EXPORTING_H
#define XS_COMPAT_BLAS_EXPORTING_H

#include <stddef.h>

#include "compat/blas/dispatch.h"

typedef const char* Flag;
typedef const void* Integer; /* as wide as those of the caller's BLAS */
typedef const void* Input;
typedef size_t Length; /* of a string. Fortran passes them last, and they go on to the next BLAS */

static inline bool is_tiny_extent(Integer extent) {
  return extent == NULL || *(const uint32_t*)extent < kSmallestOrderThatPays;
}

static inline bool is_tiny(const FortranCall* call) {
  return is_tiny_extent(call->extents[0]) && is_tiny_extent(call->extents[1]) && is_tiny_extent(call->extents[2]);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists */
/* Such a macro gets an ID: (symbol, the dcopy of its library, bits of an integer, type's letter, FortranRoutine). */
#define NAME_IN(function, dcopy, bits, letter, which) function
#define SYMBOL_IN(function, dcopy, bits, letter, which) .name = #function, .dcopy_name = #dcopy, .usual_bits = bits
#define ROUTINE_IN(function, dcopy, bits, letter, which) .routine = which, .type = #letter[0]

#define STEM_IN(function, dcopy, bits, letter, which) xs_##function
#define UNPACK(...) __VA_ARGS__
#define PASTE(first, second) first##second
#define PASTE_EXPANDED(first, second) PASTE(first, second)
/* The name of one of the routine's static functions or variables. */
#define OWN(id, suffix) PASTE_EXPANDED(STEM_IN id, suffix)

/* A short call whose routine is known goes straight on. */
#define ENTRY_BODY(id, symbol, is_short, parameters, arguments)                \
  {                                                                            \
    void(*next) parameters = is_short ? (symbol)->routine : NULL;              \
    if (next != NULL) {                                                        \
      next arguments;                                                          \
    } else {                                                                   \
      OWN(id, _handle)(UNPACK arguments, symbol, __builtin_return_address(0)); \
    }                                                                          \
  }
#define PRIVATE_ENTRY(which, id, is_short, parameters, arguments)                                                 \
  static void OWN(id, _entry_##which) parameters ENTRY_BODY(id, &OWN(id, _privates)[which], is_short, parameters, \
                                                            arguments)
#define PRIVATE_CASE(which, id) \
  if (wanted == which) return (void*)OWN(id, _entry_##which);
/* clang-format off */
#define EACH_PRIVATE(DO, ...) \
  DO(0, __VA_ARGS__) DO(1, __VA_ARGS__) DO(2, __VA_ARGS__) DO(3, __VA_ARGS__) \
  DO(4, __VA_ARGS__) DO(5, __VA_ARGS__) DO(6, __VA_ARGS__) DO(7, __VA_ARGS__)
/* clang-format on */
_Static_assert(kPrivateEntries == 8, "EACH_PRIVATE must list them all");

/* Defines a routine's entry points over its own _handle(). The linker collects the routines in one
 * section. Their private entry points are not in a table, which each process would have to relocate. */
#define ENTRY_POINTS(id, system_library, is_short, parameters, arguments)                                              \
  static Symbol OWN(id, _privates)[kPrivateEntries];                                                                   \
  EACH_PRIVATE(PRIVATE_ENTRY, id, is_short, parameters, arguments)                                                     \
  static void* OWN(id, _entry)(int wanted) {                                                                           \
    EACH_PRIVATE(PRIVATE_CASE, id)                                                                                     \
    return NULL;                                                                                                       \
  }                                                                                                                    \
  static Routine OWN(id, _routine) = {{SYMBOL_IN id, .library = system_library}, OWN(id, _privates), OWN(id, _entry)}; \
  __attribute__((section("xs_routines"), used, retain)) static Routine* OWN(id, _listed) = &OWN(id, _routine);         \
  void NAME_IN id parameters ENTRY_BODY(id, &OWN(id, _routine).exported, is_short, parameters, arguments)

#define IS_TINY(...) (is_tiny(&(FortranCall){__VA_ARGS__}) && passes_on_tiny_calls)

/* The last arguments initialize a FortranCall. Filling that in takes a quarter as long as a 16x16 product. is_tiny()
 * gets a copy of its own, so that the compiler can drop all of it but the extents. */
#define OFFLOAD_OR_PASS_ON(id, system_library, parameters, arguments, ...)                                         \
  __attribute__((noinline)) static void OWN(id, _handle)(UNPACK parameters, Symbol * symbol, const void* caller) { \
    void(*next) parameters = IS_TINY(__VA_ARGS__) ? known_routine(symbol, caller) : NULL;                          \
    if (next == NULL) next = dispatch(symbol, caller, &(FortranCall){ROUTINE_IN id, __VA_ARGS__});                 \
    if (next != NULL) next arguments;                                                                              \
  }                                                                                                                \
  ENTRY_POINTS(id, system_library, IS_TINY(__VA_ARGS__), parameters, arguments)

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
