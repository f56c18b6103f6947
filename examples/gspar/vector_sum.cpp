// The smallest Map: sum = a + b.
#include <GSPar_PatternMap.hpp>

int main() {
  const std::size_t size = 100003;
  std::vector<float> a(size), b(size), sum(size);
  for (std::size_t i = 0; i < size; ++i) {
    a[i] = 1.0F / static_cast<float>(i + 1);
    b[i] = sqrtf(static_cast<float>(i));
  }

  try {
    GSPar::Pattern::Map map("sum[x] = a[x] + b[x];");
    map.setParameter("a", a).setParameter("b", b).setParameter("sum", sum, GSPAR_PARAM_OUT);
    map.run<GSPar::Driver::OpenCL::Instance>({size, 0});
  } catch (GSPar::GSParException& error) {
    std::cerr << error.getDetails() << ": " << error.what() << '\n';
    return 1;
  }

  std::size_t wrong = 0;
  for (std::size_t i = 0; i < size; ++i) wrong += sum[i] != a[i] + b[i];
  std::cout << wrong << " of " << size << " sums are wrong\n";
  return wrong == 0 ? 0 : 1;
}
