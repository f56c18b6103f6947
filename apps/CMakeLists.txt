find_package(CLI11 REQUIRED)
find_package(SQLite3 REQUIRED)
find_path(SQLITECPP_INCLUDE SQLiteCpp/SQLiteCpp.h REQUIRED)
find_library(SQLITECPP_LIBRARY SQLiteCpp REQUIRED)
find_package(ZLIB REQUIRED)

# All but the mains, so that the tests and benchmarks can use it too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(xs_apps STATIC ${sources})
target_include_directories(xs_apps PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(xs_apps PUBLIC xstream xs_build PRIVATE xs_warnings CLI11::CLI11 ZLIB::ZLIB ${CMAKE_DL_LIBS}
                      ${SQLITECPP_LIBRARY} ${SQLite3_LIBRARIES})
target_include_directories(xs_apps SYSTEM PRIVATE ${SQLITECPP_INCLUDE})

if(LIBXSTREAM_TOOLS)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  foreach(tool xsinfo xsozaki xssmm xstune)
    add_executable(${tool} ${tool}/main.cpp)
    target_link_libraries(${tool} PRIVATE xs_apps xs_warnings)
    set_target_properties(${tool} PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}" DISABLE_PRECOMPILE_HEADERS ON)
    install(TARGETS ${tool})
  endforeach()
endif()
