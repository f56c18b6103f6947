# Writes OUTPUT, which defines xs::embedded_files with the kernels and shipped parameters under ROOT.
file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/kernels/*.cl ${ROOT}/params/*.json)
set(code "#include \"runtime/program/embedded_files.hpp\"\n\nconst xs::EmbeddedFiles& xs::embedded_files() {\n")
string(APPEND code "  static const auto* const files = new EmbeddedFiles{\n")
foreach(file IN LISTS files)
  file(READ ${ROOT}/${file} text)
  string(APPEND code "      {\"${file}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${code}  };\n  return *files;\n}\n")
