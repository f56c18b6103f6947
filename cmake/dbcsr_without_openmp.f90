! A DBCSR without OpenMP aborts unless its backend says that it is not thread-safe.
! Linked into such a DBCSR, this takes the place of libxstream's own answer.
function libsmm_acc_is_thread_safe() result(answer) bind(C, name="libsmm_acc_is_thread_safe")
   use, intrinsic :: iso_c_binding, only: c_int
   implicit none
   integer(c_int) :: answer
   answer = 0
end function libsmm_acc_is_thread_safe
