program start
   call print_backend()
end program start
