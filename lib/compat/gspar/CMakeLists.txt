xs_add_module(gspar lib/compat/gspar USES select user_kernels)
xs_add_layer(xstream_gspar MODULES gspar PRIVATE_EXPORTS HEADERS include
             PACKAGE libxstream-gspar DESCRIPTION "GSParLib's Driver and Pattern APIs over libxstream")
xs_require_cxx(xstream_gspar 14)
