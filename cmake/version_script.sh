#!/bin/sh
# Writes a library's version script: version_script.sh NM MAP VERSION OUTPUT OWN-OBJECT... -- OTHER-OBJECT...
# It is MAP, and under VERSION each symbol of namespace xs that the library defines and the other objects need.
set -eu
export LC_ALL=C
nm=$1 map=$2 version=$3 output=$4
shift 4

for object; do
  case $object in
    --) echo -- ;;
    *.o) "$nm" -g -P "$object" ;; # CMake lists the precompiled headers too
  esac
done >"$output.symbols"

# They need what they leave undefined (U), and the data of which each object file has a copy that the loader must merge
# (V, u): inline variables, the static variables of inline functions, and type information.
{
  cat "$map"
  echo "$version {"
  awk '$1 == "--" { is_other = 1 }
       $1 !~ /^_Z[A-Z]+2xs/ { next }
       !is_other && $2 != "U" { defined[$1] }
       is_other && $1 in defined && $2 ~ /[UVu]/ { print "  " $1 ";" }' "$output.symbols" | sort -u
  echo "};"
} >"$output.new"
if [ ! -e "$output" ] || [ "$(cat "$output")" != "$(cat "$output.new")" ]; then cp "$output.new" "$output"; fi
rm "$output.symbols" "$output.new"
