xs_add_module(clblast lib/compat/clblast USES dense)
xs_add_layer(xstream_clblast MODULES clblast HEADERS include
             PACKAGE libxstream-clblast DESCRIPTION "CLBlast's interface on libxstream")
xs_require_cxx(xstream_clblast 11)
