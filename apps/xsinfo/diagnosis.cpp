#include "xsinfo/diagnosis.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "runtime/files.hpp"
#include "runtime/format.hpp"
#include "runtime/text.hpp"

namespace xs::apps {
namespace {

struct KnownDriver {
  std::string vendor;
  std::string platform;  // part of its platform's name
  std::string file;
  std::string stem;  // of its library's name
  std::vector<std::string> libraries;
};

std::vector<KnownDriver> known_drivers() {
  return {
      {"NVIDIA", "NVIDIA", "nvidia.icd", "libnvidia-opencl", {"libnvidia-opencl.so.1"}},
      {"AMD", "AMD", "amdocl64.icd", "libamdocl", {"libamdocl64.so", "/opt/rocm/lib/libamdocl64.so"}},
      {"Intel",
       "Intel",
       "intel.icd",
       "libigdrcl",
       {"libigdrcl.so", "/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so", "/usr/lib64/intel-opencl/libigdrcl.so"}},
      {"PoCL", "Portable Computing", "pocl.icd", "libpocl", {"libpocl.so.2"}}};
}

// The library that each vendor file names.
std::map<std::string, std::string> vendor_files(const std::filesystem::path& folder) {
  std::map<std::string, std::string> libraries;
  const auto add = [&](const std::filesystem::path& file) {
    if (file.extension() == ".icd") libraries[file] = trimmed(read_file(file).value_or(""));
  };
  add(folder);  // the loader also accepts one file
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) add(entry.path());
  return libraries;
}

Advice add_vendor_file(const KnownDriver& driver, const std::string& library, const std::filesystem::path& folder) {
  return {formatted("{}'s OpenCL driver ({}) is installed, but no vendor file in {} names it.", driver.vendor, library,
                    folder.string()),
          formatted("mkdir -p ~/.opencl && echo {0} > ~/.opencl/{1} && export OCL_ICD_VENDORS=~/.opencl "
                    "(or, as root, put that file into /etc/OpenCL/vendors). The CUDA toolkit's loader takes "
                    "OCL_ICD_FILENAMES={0} instead",
                    library, driver.file)};
}

}  // namespace

Machine this_machine() {
  Machine machine{"/etc/OpenCL/vendors", [](const std::string& library) {
                    // Never closed: drivers do not survive it.
                    return !library.empty() && ::dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr;
                  }};
  for (const char* name : {"OPENCL_VENDOR_PATH", "OCL_ICD_VENDORS"}) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') machine.vendor_folder = value;
  }
  std::error_code ignored;
  machine.has_nvidia_gpu = std::filesystem::exists("/dev/nvidiactl", ignored);
  return machine;
}

std::vector<Advice> diagnose(const Inventory& inventory, const Machine& machine) {
  std::vector<Advice> advice;
  const auto files = vendor_files(machine.vendor_folder);
  for (const auto& [file, library] : files) {
    if (machine.can_load(library)) continue;
    advice.push_back({formatted("The vendor file {} names '{}', which cannot be loaded.", file, library),
                      "Install that driver, add its folder to LD_LIBRARY_PATH, or remove the file."});
  }
  for (const KnownDriver& driver : known_drivers()) {
    const auto is_working = [&](const PlatformInfo& platform) {
      return platform.device_count > 0 && contains_ignoring_case(platform.name, driver.platform);
    };
    if (std::any_of(inventory.platforms.begin(), inventory.platforms.end(), is_working)) continue;
    if (driver.vendor == "PoCL" && !inventory.devices.empty()) continue;
    const auto file = std::find_if(files.begin(), files.end(), [&](const auto& entry) {
      return contains_ignoring_case(entry.second, driver.stem);
    });
    const auto library = std::find_if(driver.libraries.begin(), driver.libraries.end(), machine.can_load);
    if (file != files.end()) {
      if (!machine.can_load(file->second)) continue;
      advice.push_back(
          {formatted("{}'s OpenCL driver loads, but offers no device.", driver.vendor),
           "If this machine has such a device, check its kernel module, your access to /dev/nvidia*, /dev/kfd "
           "or /dev/dri, and variables such as CUDA_VISIBLE_DEVICES."});
    } else if (library != driver.libraries.end()) {
      advice.push_back(add_vendor_file(driver, *library, machine.vendor_folder));
    } else if (driver.vendor == "NVIDIA" && machine.has_nvidia_gpu) {
      advice.push_back({"There is an NVIDIA GPU, but no libnvidia-opencl.so.1.",
                        "Install the driver's OpenCL package (nvidia-opencl-icd on Debian); in a container, set "
                        "NVIDIA_DRIVER_CAPABILITIES=compute,utility."});
    }
  }
  if (inventory.platforms.empty()) {
    advice.push_back(
        {formatted("There is no OpenCL platform: the loader found no working driver in {}.",
                   machine.vendor_folder.string()),
         "Install your GPU's OpenCL driver, or PoCL to run on the CPU (apt install pocl-opencl-icd, or pocl "
         "from conda-forge). If OCL_ICD_VENDORS is set, it must name a folder of .icd files."});
  }
  return advice;
}

}  // namespace xs::apps
