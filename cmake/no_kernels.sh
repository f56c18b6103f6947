#!/bin/sh
# DBCSR's and CP2K's OpenCL builds run a script that makes a header, its last argument, from their kernels.
for header; do :; done
mkdir -p "$(dirname "$header")"
echo '/* The kernels are in libxstream. */' >"$header"
