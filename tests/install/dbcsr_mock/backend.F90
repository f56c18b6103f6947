subroutine print_backend()
   use, intrinsic :: iso_c_binding, only: c_int
   implicit none
#if defined (__DBCSR_ACC)
   interface
      integer(c_int) function is_thread_safe() bind(C, name="libsmm_acc_is_thread_safe")
         import :: c_int
      end function
      integer(c_int) function init() bind(C, name="c_dbcsr_acc_init")
         import :: c_int
      end function
   end interface
   if (init() /= 0) error stop
   print '(I0)', is_thread_safe()
#else
   print '(A)', 'host only'
#endif
end subroutine print_backend
