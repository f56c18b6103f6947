! Inverts a symmetric matrix through its eigenvectors: on the device where there is one, else with LAPACK and BLAS.
!   gfortran inverse.f90 $(pkg-config --cflags --libs libaccel-fortran) -llapack -lblas
program invert
  use, intrinsic :: iso_fortran_env, only: real64
  use accel_lib
  implicit none
  integer, parameter :: n = 200
  real(real64), allocatable :: matrix(:, :), vectors(:, :), inverse(:, :), check(:, :), w(:)
  type(cuda_context) :: ctx
  logical :: has_device
  integer :: err, i, j

  allocate (matrix(n, n), inverse(n, n), check(n, n), w(n))
  do concurrent(i=1:n, j=1:n)
    matrix(i, j) = 1.0_real64/(1 + abs(i - j))
  end do
  vectors = matrix

  err = load_cuda()
  if (err == 0) ctx = cuda_init(err)
  has_device = err == 0
  call diagonalize(vectors, w)
  call multiply(vectors/spread(w, 1, n), vectors, inverse)
  call multiply(inverse, matrix, check)
  if (has_device) call cuda_finalize(ctx, err)

  do i = 1, n
    check(i, i) = check(i, i) - 1
  end do
  print '(a, es8.1)', "squared norm of inverse * matrix - I:", sum(check**2)
  if (.not. sum(check**2) < 1e-22_real64) error stop 1

contains

  ! A call that fails has not changed its arrays, so the fallback takes them as they are.
  subroutine diagonalize(a, values)
    real(real64), intent(inout) :: a(n, n), values(n)
    real(real64), allocatable :: work(:)
    integer :: iwork(3 + 5*n), status
    external :: dsyevd

    status = 1
    if (has_device) call cuda_dsyevd(ctx, n, a, values, status)
    print '(2a)', "dsyevd: ", trim(merge("device", "host  ", status == 0))
    if (status == 0) return
    allocate (work(1 + 6*n + 2*n*n))
    call dsyevd("V", "L", n, a, n, values, work, size(work), iwork, size(iwork), status)
    if (status /= 0) error stop 1
  end subroutine

  ! c = a b'
  subroutine multiply(a, b, c)
    real(real64), intent(in) :: a(n, n), b(n, n)
    real(real64), intent(inout) :: c(n, n)
    integer :: status
    external :: dgemm

    status = 1
    if (has_device) call cuda_dgemm(ctx, "N", "T", n, n, n, 1.0_real64, a, b, 0.0_real64, c, status)
    print '(2a)', "dgemm: ", trim(merge("device", "host  ", status == 0))
    if (status /= 0) call dgemm("N", "T", n, n, n, 1.0_real64, a, n, b, n, 0.0_real64, c, n)
  end subroutine

end program
