! libaccel for Fortran 2008. libaccel_cuda.h describes the routines. Here all matrices are packed, so that A of
! cuda_dgemm is k by m if it is transposed. W is intent(inout) because a call that fails leaves it as it was.
module accel_lib
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_float, c_int, c_int64_t, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int32
  implicit none
  private
  public :: cuda_context, load_cuda, cuda_init, cuda_finalize
  public :: cuda_dgemm, cuda_sgemm, cuda_dsyevd, cuda_ssyevd, cuda_dsygvd, cuda_ssygvd

  type cuda_context
    type(c_ptr) :: c_ctx = c_null_ptr
  end type

  interface
    integer(c_int) function c_load() bind(c, name="load_cuda")
      import
    end function

    type(c_ptr) function c_init(err) bind(c, name="cuda_init")
      import
      integer(c_int), intent(out) :: err
    end function

    subroutine c_finalize(ctx, err) bind(c, name="cuda_finalize")
      import
      type(c_ptr), value :: ctx
      integer(c_int), intent(out) :: err
    end subroutine

    subroutine c_dgemm(ctx, trans_a, trans_b, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc, err) &
        bind(c, name="cuda_dgemm")
      import
      type(c_ptr), value :: ctx
      character(kind=c_char), value :: trans_a, trans_b
      integer(c_int64_t), value :: m, n, k, lda, ldb, ldc
      real(c_double), value :: alpha, beta
      real(c_double), intent(in) :: A(*), B(*)
      real(c_double), intent(inout) :: C(*)
      integer(c_int), intent(out) :: err
    end subroutine

    subroutine c_sgemm(ctx, trans_a, trans_b, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc, err) &
        bind(c, name="cuda_sgemm")
      import
      type(c_ptr), value :: ctx
      character(kind=c_char), value :: trans_a, trans_b
      integer(c_int64_t), value :: m, n, k, lda, ldb, ldc
      real(c_float), value :: alpha, beta
      real(c_float), intent(in) :: A(*), B(*)
      real(c_float), intent(inout) :: C(*)
      integer(c_int), intent(out) :: err
    end subroutine

    subroutine c_dsyevd(ctx, n, A, lda, W, err) bind(c, name="cuda_dsyevd")
      import
      type(c_ptr), value :: ctx
      integer(c_int64_t), value :: n, lda
      real(c_double), intent(inout) :: A(*), W(*)
      integer(c_int), intent(out) :: err
    end subroutine

    subroutine c_ssyevd(ctx, n, A, lda, W, err) bind(c, name="cuda_ssyevd")
      import
      type(c_ptr), value :: ctx
      integer(c_int64_t), value :: n, lda
      real(c_float), intent(inout) :: A(*), W(*)
      integer(c_int), intent(out) :: err
    end subroutine

    subroutine c_dsygvd(ctx, n, A, lda, B, ldb, W, err) bind(c, name="cuda_dsygvd")
      import
      type(c_ptr), value :: ctx
      integer(c_int64_t), value :: n, lda, ldb
      real(c_double), intent(inout) :: A(*), B(*), W(*)
      integer(c_int), intent(out) :: err
    end subroutine

    subroutine c_ssygvd(ctx, n, A, lda, B, ldb, W, err) bind(c, name="cuda_ssygvd")
      import
      type(c_ptr), value :: ctx
      integer(c_int64_t), value :: n, lda, ldb
      real(c_float), intent(inout) :: A(*), B(*), W(*)
      integer(c_int), intent(out) :: err
    end subroutine
  end interface

contains

  integer(int32) function load_cuda()
    load_cuda = c_load()
  end function

  type(cuda_context) function cuda_init(err)
    integer(c_int), intent(out) :: err

    cuda_init%c_ctx = c_init(err)
  end function

  subroutine cuda_finalize(ctx, err)
    type(cuda_context), intent(in) :: ctx
    integer(c_int), intent(out) :: err

    call c_finalize(ctx%c_ctx, err)
  end subroutine

  subroutine cuda_dgemm(ctx, trans_a, trans_b, m, n, k, alpha, A, B, beta, C, err)
    type(cuda_context), intent(in) :: ctx
    character, intent(in) :: trans_a, trans_b
    integer(int32), intent(in) :: m, n, k
    real(c_double), intent(in) :: alpha, beta, A(m, k), B(k, n)
    real(c_double), intent(inout) :: C(m, n)
    integer(c_int), intent(out) :: err
    character(kind=c_char) :: flag_a, flag_b

    flag_a = trans_a
    flag_b = trans_b
    call c_dgemm(ctx%c_ctx, flag_a, flag_b, wide(m), wide(n), wide(k), alpha, A, stored_rows(trans_a, m, k), &
                 B, stored_rows(trans_b, k, n), beta, C, wide(m), err)
  end subroutine

  subroutine cuda_sgemm(ctx, trans_a, trans_b, m, n, k, alpha, A, B, beta, C, err)
    type(cuda_context), intent(in) :: ctx
    character, intent(in) :: trans_a, trans_b
    integer(int32), intent(in) :: m, n, k
    real(c_float), intent(in) :: alpha, beta, A(m, k), B(k, n)
    real(c_float), intent(inout) :: C(m, n)
    integer(c_int), intent(out) :: err
    character(kind=c_char) :: flag_a, flag_b

    flag_a = trans_a
    flag_b = trans_b
    call c_sgemm(ctx%c_ctx, flag_a, flag_b, wide(m), wide(n), wide(k), alpha, A, stored_rows(trans_a, m, k), &
                 B, stored_rows(trans_b, k, n), beta, C, wide(m), err)
  end subroutine

  subroutine cuda_dsyevd(ctx, n, A, W, err)
    type(cuda_context), intent(in) :: ctx
    integer(int32), intent(in) :: n
    real(c_double), intent(inout) :: A(n, n), W(n)
    integer(c_int), intent(out) :: err

    call c_dsyevd(ctx%c_ctx, wide(n), A, wide(n), W, err)
  end subroutine

  subroutine cuda_ssyevd(ctx, n, A, W, err)
    type(cuda_context), intent(in) :: ctx
    integer(int32), intent(in) :: n
    real(c_float), intent(inout) :: A(n, n), W(n)
    integer(c_int), intent(out) :: err

    call c_ssyevd(ctx%c_ctx, wide(n), A, wide(n), W, err)
  end subroutine

  subroutine cuda_dsygvd(ctx, n, A, B, W, err)
    type(cuda_context), intent(in) :: ctx
    integer(int32), intent(in) :: n
    real(c_double), intent(inout) :: A(n, n), B(n, n), W(n)
    integer(c_int), intent(out) :: err

    call c_dsygvd(ctx%c_ctx, wide(n), A, wide(n), B, wide(n), W, err)
  end subroutine

  subroutine cuda_ssygvd(ctx, n, A, B, W, err)
    type(cuda_context), intent(in) :: ctx
    integer(int32), intent(in) :: n
    real(c_float), intent(inout) :: A(n, n), B(n, n), W(n)
    integer(c_int), intent(out) :: err

    call c_ssygvd(ctx%c_ctx, wide(n), A, wide(n), B, wide(n), W, err)
  end subroutine

  pure integer(c_int64_t) function wide(extent)
    integer(int32), intent(in) :: extent

    wide = int(extent, c_int64_t)
  end function

  pure integer(c_int64_t) function stored_rows(trans, rows, columns)
    character, intent(in) :: trans
    integer(int32), intent(in) :: rows, columns

    stored_rows = wide(merge(rows, columns, trans == "N" .or. trans == "n"))
  end function

end module
