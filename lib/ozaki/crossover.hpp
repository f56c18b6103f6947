// Where emulation beats native arithmetic, as `xstune ozaki` measured it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "ozaki/product.hpp"
#include "runtime/device/device.hpp"
#include "select/parameter_file.hpp"

namespace xs::ozaki {

// Says that for square matrices of this side, the guarded crt beats native arithmetic with up to `most_moduli`.
ParameterEntry crossover_entry(const std::string& device, ElementType type, Index side, const std::string& variant,
                               int most_moduli);
// Why an entry of the family "ozaki" is not valid; empty if it is.
std::string validate_entry(const ParameterEntry& entry);

class Crossovers {
 public:
  explicit Crossovers(Device& device);

  // The largest count with which crt is faster for this call, and the variant that it was measured with.
  struct Allowance {
    int most_moduli = 0;
    std::string variant;
  };
  // Nothing if this type was never measured on the device.
  [[nodiscard]] std::optional<Allowance> allowance(const blas::Call& call) const;

 private:
  std::map<ElementType, std::map<Index, Allowance>> by_side_;
};

}  // namespace xs::ozaki
