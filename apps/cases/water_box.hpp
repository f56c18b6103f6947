// Task lists like those that CP2K makes for liquid water.
#pragma once

#include "grid/system.hpp"

namespace xs::apps {

struct WaterBox {
  int molecules_along_edge = 4;
  bool is_triclinic = false;
  // Like DZVP-MOLOPT-SR, where all angular momenta share their exponents. Otherwise like TZV2P.
  bool is_diffuse = false;
};

grid::System water_box(const WaterBox& box);

}  // namespace xs::apps
