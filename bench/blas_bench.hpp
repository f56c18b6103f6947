#pragma once

namespace xs::bench {

// Each routine beside those of its peers that can be loaded: cuBLAS, CLBlast, and the host's OpenBLAS.
void register_blas();

}  // namespace xs::bench
