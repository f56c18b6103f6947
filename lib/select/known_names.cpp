#include "select/known_names.hpp"

#include <mutex>
#include <set>

#include "support/format.hpp"
#include "support/immortal.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace xs {
namespace {

struct Names {
  std::mutex mutex;
  std::set<std::string, std::less<>> families, variants;
};

}  // namespace

void make_known(std::string_view tunable_family, const std::vector<std::string>& variants) {
  Names& names = immortal<Names>();
  const std::lock_guard lock(names.mutex);
  if (!tunable_family.empty()) names.families.emplace(tunable_family);
  names.variants.insert(variants.begin(), variants.end());
}

bool is_tunable_family(std::string_view name) {
  Names& names = immortal<Names>();
  const std::lock_guard lock(names.mutex);
  return names.families.contains(name);
}

void warn_if_no_family_has(const std::string& variant) {
  Names& names = immortal<Names>();
  const std::lock_guard lock(names.mutex);
  if (variant.empty() || names.variants.contains(variant)) return;
  warn_once(formatted("LIBXSTREAM_VARIANT={} is ignored: the variants are {}", variant,
                      joined({names.variants.begin(), names.variants.end()}, ", ")));
}

}  // namespace xs
