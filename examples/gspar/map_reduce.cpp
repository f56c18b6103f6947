// Pi by the midpoint rule: a Map evaluates the integrand, and a Reduce adds it up. The terms never leave the device.
#include <GSPar.hpp>

using GSPar::Driver::OpenCL::Instance;
using GSPar::Driver::OpenCL::MemoryObject;

double integrate(std::size_t steps) {
  GSPar::Pattern::Map evaluate("const double t = (x + 0.5) * width; terms[x] = width * 4 / (1 + t * t);");
  GSPar::Pattern::Reduce add("terms", "+", "integral");
  auto* device = evaluate.getGpu<Instance>();
  if (device == nullptr) throw GSPar::GSParException("there is no device");
  const std::unique_ptr<MemoryObject> terms(device->malloc(steps * sizeof(double)));

  double integral = 0;
  evaluate.setParameter("width", 1.0 / static_cast<double>(steps))
      .setParameter<double*>("terms", terms.get(), GSPAR_PARAM_PRESENT);
  add.setParameter<double*>("terms", terms.get(), GSPAR_PARAM_PRESENT)
      .setParameter("integral", sizeof integral, &integral, GSPAR_PARAM_OUT);
  GSPar::Pattern::PatternComposition(&evaluate, &add).run<Instance>({steps, 0});
  return integral;
}

int main() {
  try {
    const double error = integrate(1000003) - acos(-1.0);
    std::cout << "the integral is off pi by " << error << '\n';
    return fabs(error) < 2e-13 ? 0 : 1;  // the rule itself is off by 1 / (12 steps^2)
  } catch (GSPar::GSParException& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
