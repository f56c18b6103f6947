# Read by `cpack` for each format. Without these programs, it would write a .deb that depends on nothing.
if(CPACK_GENERATOR STREQUAL "DEB")
  find_program(shlibdeps_program dpkg-shlibdeps)
  find_program(file_program file)
  if(NOT shlibdeps_program OR NOT file_program)
    message(FATAL_ERROR "A .deb needs the packages dpkg-dev and file. `cpack -G TGZ` makes the .tar.gz alone.")
  endif()
endif()
