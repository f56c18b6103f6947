! Multiplies a stack through DBCSR's interface, and compares the result with matmul's.
program client
   use, intrinsic :: iso_c_binding
   implicit none
   interface
      integer(c_int) function allocate_on_device(memory, bytes) bind(C, name="c_dbcsr_acc_dev_mem_allocate")
         import
         type(c_ptr), intent(out) :: memory
         integer(c_size_t), value :: bytes
      end function
      integer(c_int) function upload(from, to, bytes, stream) bind(C, name="c_dbcsr_acc_memcpy_h2d")
         import
         type(c_ptr), value :: from, to, stream
         integer(c_size_t), value :: bytes
      end function
      integer(c_int) function download(from, to, bytes, stream) bind(C, name="c_dbcsr_acc_memcpy_d2h")
         import
         type(c_ptr), value :: from, to, stream
         integer(c_size_t), value :: bytes
      end function
      integer(c_int) function synchronize() bind(C, name="c_dbcsr_acc_device_synchronize")
         import
      end function
      integer(c_int) function process(host_stack, stack, entries, type, a, b, c, m, n, k, max_dim, is_uniform, &
                                      stack_stream, c_stream) bind(C, name="libsmm_acc_process")
         import
         type(c_ptr), value :: host_stack, stack, a, b, c, stack_stream, c_stream
         integer(c_int), value :: entries, type, m, n, k, max_dim, is_uniform
      end function
   end interface
   integer(c_int), parameter :: m = 5, n = 4, k = 3, real_8 = 3
   ! DBCSR has transposed B's blocks by the time it sends a stack.
   real(c_double), target :: a(m, k, 2), b(n, k, 2), c(m, n), expected(m, n)
   integer(c_int), target :: stack(3, 2), host_stack(7, 2)
   type(c_ptr) :: device_c

   call random_number(a)
   call random_number(b)
   call random_number(c)
   expected = c + matmul(a(:, :, 1), transpose(b(:, :, 2))) + matmul(a(:, :, 2), transpose(b(:, :, 1)))
   stack(:, 1) = [1, 1 + n*k, 1]
   stack(:, 2) = [1 + m*k, 1, 1]
   host_stack(:, 1) = [m, n, k, stack(:, 1), 1]
   host_stack(:, 2) = [m, n, k, stack(:, 2), 1]

   device_c = on_device(c_loc(c), c_sizeof(c))
   if (process(c_loc(host_stack), on_device(c_loc(stack), c_sizeof(stack)), 2, real_8, on_device(c_loc(a), c_sizeof(a)), &
               on_device(c_loc(b), c_sizeof(b)), device_c, m, n, k, 80, 1, c_null_ptr, c_null_ptr) < 0) error stop "declined"
   if (download(device_c, c_loc(c), c_sizeof(c), c_null_ptr) /= 0) error stop "download"
   if (synchronize() /= 0) error stop "synchronize"
   if (.not. all(abs(c - expected) <= (2*k + 1)*epsilon(c)*expected)) error stop "wrong result"

contains

   type(c_ptr) function on_device(host, bytes)
      type(c_ptr), intent(in) :: host
      integer(c_size_t), intent(in) :: bytes
      if (allocate_on_device(on_device, bytes) /= 0) error stop "allocate"
      if (upload(host, on_device, bytes, c_null_ptr) /= 0) error stop "upload"
   end function
end program client
