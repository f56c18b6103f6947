! Every procedure of accel_lib, against Fortran's own arithmetic.
program module_test
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use accel_lib
  implicit none
  integer, parameter :: m = 5, n = 7, k = 3
  real(real64) :: a(m, k), b(k, n), c(m, n), z(m, n), h(n, n), s(n, n), x(n, n), l(n, n), w(n)
  real(real32) :: z4(m, n), x4(n, n), l4(n, n), w4(n)
  type(cuda_context) :: ctx, other, unopened
  integer :: err, i

  call random_number(a)
  call random_number(b)
  call random_number(c)
  call random_number(h)
  h = h + transpose(h)
  s = matmul(h, h)
  do i = 1, n
    s(i, i) = s(i, i) + 10
  end do

  err = load_cuda()
  call expect("load_cuda", .true.)
  other = cuda_init(err)
  ctx = cuda_init(err)
  call cuda_finalize(other, err)
  call expect("cuda_finalize", .true.)

  z = c
  call cuda_dgemm(ctx, "T", "n", m, n, k, 1.5_real64, transpose(a), b, -0.3_real64, z, err)
  call expect("cuda_dgemm", all(abs(z - 1.5_real64*matmul(a, b) + 0.3_real64*c) < 1e-13))
  z4 = real(c, real32)
  call cuda_sgemm(ctx=ctx, trans_a="N", trans_b="t", m=m, n=n, k=k, alpha=1.5, A=real(a, real32), &
                  B=real(transpose(b), real32), beta=-0.3, C=z4, err=err)
  call expect("cuda_sgemm", all(abs(z4 - 1.5_real64*matmul(a, b) + 0.3_real64*c) < 1e-5))

  x = h
  call cuda_dsyevd(ctx, n, x, w, err)
  call expect("cuda_dsyevd", all(abs(matmul(x*spread(w, 1, n), transpose(x)) - h) < 1e-13))
  x4 = real(h, real32)
  call cuda_ssyevd(ctx=ctx, n=n, A=x4, W=w4, err=err)
  call expect("cuda_ssyevd", all(abs(matmul(x4*spread(w4, 1, n), transpose(x4)) - h) < 1e-4))

  x = h
  l = s
  call cuda_dsygvd(ctx, n, x, l, w, err)
  x = matmul(s, x)
  call expect("cuda_dsygvd", all(abs(matmul(x*spread(w, 1, n), transpose(x)) - h) < 1e-12))
  x4 = real(h, real32)
  l4 = real(s, real32)
  call cuda_ssygvd(ctx=ctx, n=n, A=x4, B=l4, W=w4, err=err)
  x = matmul(s, real(x4, real64))
  call expect("cuda_ssygvd", all(abs(matmul(x*spread(w4, 1, n), transpose(x)) - h) < 1e-3))

  x = h
  call cuda_dsyevd(unopened, n, x, w, err)
  if (err /= 1 .or. any(abs(x - h) > 0)) error stop "a context that was never opened is not refused"
  call cuda_finalize(ctx, err)
  call expect("cuda_finalize", .true.)

contains

  subroutine expect(routine, is_right)
    character(*), intent(in) :: routine
    logical, intent(in) :: is_right

    if (err == 0 .and. is_right) return
    print *, routine, " is wrong; err is", err
    error stop 1
  end subroutine

end program
