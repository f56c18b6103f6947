xs_add_layer(xstream_clblast SOURCES clblast.cpp clblast_c.cpp queues.cpp translation.cpp HEADERS include
             PACKAGE libxstream-clblast DESCRIPTION "CLBlast's interface on libxstream")
target_link_libraries(xstream_clblast PRIVATE ${CMAKE_DL_LIBS})
xs_require_cxx(xstream_clblast 11)
