xs_add_layer(xstream_elpa SOURCES elpa.cpp HEADERS include
             PACKAGE libxstream-elpa DESCRIPTION "ELPA's vendor-agnostic GPU layer on libxstream")
