xs_add_module(elpa lib/compat/elpa USES api)
xs_add_layer(xstream_elpa MODULES elpa HEADERS include
             PACKAGE libxstream-elpa DESCRIPTION "ELPA's vendor-agnostic GPU layer on libxstream")
