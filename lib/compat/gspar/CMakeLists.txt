xs_add_layer(xstream_gspar SOURCES devices.cpp dialect.cpp flows.cpp kernels.cpp memory.cpp patterns.cpp translation.cpp
             patterns/map.cpp patterns/mirror.cpp patterns/pattern.cpp patterns/reduce.cpp
             patterns/maps.cpp patterns/reductions.cpp prelude.cpp
             HEADERS include PACKAGE libxstream-gspar DESCRIPTION "GSParLib's Driver and Pattern APIs over libxstream")
xs_require_cxx(xstream_gspar 14)
