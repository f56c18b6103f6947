#include "xsinfo/diagnosis.hpp"

#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <optional>
#include <set>

#include "io/text_lines.hpp"
#include "runtime/quirks/pocl_cache.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace xs::apps {
namespace {

struct KnownDriver {
  std::string vendor;
  std::string platform;  // part of its platform's name
  std::string file;
  std::string stem;  // of its library's name
  std::vector<std::string> libraries;
  std::string device_file;
  std::vector<const char*> filters;  // variables that hide devices
};

std::vector<KnownDriver> known_drivers() {
  return {
      {"NVIDIA",
       "NVIDIA",
       "nvidia.icd",
       "libnvidia-opencl",
       {"libnvidia-opencl.so.1"},
       "/dev/nvidiactl",
       {"CUDA_VISIBLE_DEVICES"}},
      {"AMD",
       "AMD",
       "amdocl64.icd",
       "libamdocl",
       {"libamdocl64.so", "/opt/rocm/lib/libamdocl64.so"},
       "/dev/kfd",
       {"ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"}},
      {"Intel",
       "Intel",
       "intel.icd",
       "libigdrcl",
       {"libigdrcl.so", "/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so", "/usr/lib64/intel-opencl/libigdrcl.so"},
       "/dev/dri/renderD128",
       {"ZE_AFFINITY_MASK"}},
      {"PoCL", "Portable Computing", "pocl.icd", "libpocl", {"libpocl.so.2"}, "", {"POCL_DEVICES"}}};
}

struct VendorFile {
  std::string library;
  std::optional<Advice> fault{};
  bool is_unmappable = false;
};

std::string raise_the_limit(const Machine& machine) {
  return formatted("This process has a memory limit ({}). Raise it, or ask the batch system for more virtual memory.",
                   machine.memory_limit);
}

// For a library that is installed but cannot be mapped into memory. Empty for any other load error.
std::string remedy_for_mapping(const std::string& error, const Machine& machine) {
  const auto says = [&](const char* words) { return contains_ignoring_case(error, words); };
  if (!says("failed to map") && !says("cannot map") && !says("cannot allocate memory")) return "";
  return machine.memory_limit.empty()
             ? "Check that memory is free, and that the library's folder is not mounted noexec."
             : raise_the_limit(machine);
}

VendorFile check_library(const std::string& source, const std::string& library, const Machine& machine) {
  const std::string error = machine.load_error(library);
  if (error.empty()) return {library};
  const std::string remedy = remedy_for_mapping(error, machine);
  return {library,
          Advice{formatted("{} names '{}', which cannot be loaded: {}.", source, library, error),
                 remedy.empty() ? "Install what is missing, add its folder to LD_LIBRARY_PATH, or remove the file."
                                : remedy},
          !remedy.empty()};
}

VendorFile check_vendor_file(const std::filesystem::path& file, const Machine& machine) {
  constexpr std::size_t kLargest = 4096;
  const std::string source = "The vendor file " + file.string();
  const char* remedy = "It must be a readable file of one line, the name of the driver's library.";
  std::error_code ignored;
  if (std::filesystem::is_other(file, ignored)) return {"", Advice{source + " is no plain file.", remedy}};
  std::optional<std::string> text = read_file(file, kLargest);
  if (!text) return {"", Advice{formatted("{} cannot be read: {}.", source, why_unread(kLargest)), remedy}};
  if (text->ends_with('\n')) text->pop_back();
  const std::string library(trimmed(text->substr(text->starts_with("\xEF\xBB\xBF") ? 3 : 0)));
  if (library.empty()) return {"", Advice{source + " is empty.", remedy}};
  VendorFile checked = check_library(source, library, machine);
  if (!checked.fault && library != *text) {
    checked.fault = {formatted("{} has a carriage return, blank or byte-order mark beside '{}', which the OpenCL "
                               "loader takes for part of the name.",
                               source, library),
                     "Save it with that name and a Unix line ending, and nothing else."};
  }
  return checked;
}

std::vector<VendorFile> vendor_files(const Machine& machine) {
  // The loader also accepts one file, or one library.
  const std::filesystem::path& place = machine.vendor_folder;
  if (place.extension() == ".icd")
    return {check_vendor_file(place.has_parent_path() ? place : "/etc/OpenCL/vendors" / place, machine)};
  std::error_code unreadable;
  if (!std::filesystem::is_directory(place, unreadable) && place.filename().string().find(".so") != std::string::npos)
    return {check_library("OCL_ICD_VENDORS", place, machine)};
  std::set<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(place, unreadable)) {
    if (entry.path().extension() == ".icd") paths.insert(entry.path());
  }
  std::vector<VendorFile> files;
  for (const std::filesystem::path& path : paths) files.push_back(check_vendor_file(path, machine));
  return files;
}

Advice add_vendor_file(const KnownDriver& driver, const std::string& library, const std::filesystem::path& folder) {
  return {formatted("{}'s OpenCL driver ({}) is installed, but no vendor file in {} names it.", driver.vendor, library,
                    folder.string()),
          formatted("mkdir -p ~/.opencl && echo {0} > ~/.opencl/{1} && export OCL_ICD_VENDORS=~/.opencl "
                    "(or, as root, put that file into /etc/OpenCL/vendors). The CUDA toolkit's loader takes "
                    "OCL_ICD_FILENAMES={0} instead",
                    library, driver.file)};
}

Advice explain_no_device(const KnownDriver& driver, const Machine& machine) {
  const std::string problem = formatted("{}'s OpenCL driver loads, but offers no device", driver.vendor);
  const bool is_pocl = driver.device_file.empty();
  if (is_pocl && !machine.pocl_cache_error.empty()) {
    return {formatted("{}: {}.", problem, machine.pocl_cache_error),
            "Set POCL_CACHE_DIR to a folder that you can write to."};
  }
  const int error = is_pocl ? 0 : machine.access_error(driver.device_file);
  if (error == ENOENT) {
    return {
        formatted("{}: there is no {}.", problem, driver.device_file),
        "If this machine has such a GPU, load its kernel module, or ask the batch system or container for the GPU."};
  }
  if (error != 0) {
    return {formatted("{}: {}: {}.", problem, driver.device_file, std::generic_category().message(error)),
            "Join the group that owns that file, or ask the batch system or container for the GPU."};
  }
  for (const char* filter : driver.filters) {
    if (const char* value = machine.environment(filter)) {
      return {formatted("{}, and {} is '{}'.", problem, filter, excerpt(value)),
              formatted("Unset {}, or name a device that exists.", filter)};
    }
  }
  // GPU drivers reserve many GiB of address space when they start.
  if (!machine.memory_limit.empty()) return {problem + '.', raise_the_limit(machine)};
  return {problem + '.', is_pocl ? "POCL_DEBUG=err xsinfo prints PoCL's own reason."
                                 : "If this machine has such a GPU, check that the driver supports it and that the "
                                   "kernel module is of the same version."};
}

std::string load_error(const std::string& library) {
  // Never closed: drivers do not survive it.
  void* handle = ::dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  // Every OpenCL driver exports this function.
  if (handle != nullptr && ::dlsym(handle, "clGetExtensionFunctionAddress") != nullptr) return "";
  const char* error = ::dlerror();
  return error != nullptr ? error : "it is no OpenCL driver";
}

std::string memory_limit() {
  std::vector<std::string> limits;
  for (const auto& [resource, option] : {std::pair{RLIMIT_AS, 'v'}, {RLIMIT_DATA, 'd'}}) {
    if (rlimit limit{}; ::getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      limits.push_back(formatted("ulimit -{} is {}", option, describe_bytes(limit.rlim_cur)));
  }
  return joined(limits, ", ");
}

}  // namespace

Machine this_machine() {
  Machine machine{"/etc/OpenCL/vendors", load_error,
                  [](const std::string& file) { return ::access(file.c_str(), R_OK | W_OK) == 0 ? 0 : errno; },
                  [](const char* name) { return std::getenv(name); }};
  for (const char* name : {"OPENCL_VENDOR_PATH", "OCL_ICD_VENDORS"}) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') machine.vendor_folder = value;
  }
  machine.memory_limit = memory_limit();
  const SparePoclCache as_when_pocl_started;
  machine.pocl_cache_error = pocl_cache_error();
  return machine;
}

std::vector<Advice> diagnose(const Inventory& inventory, const Machine& machine) {
  std::vector<Advice> advice;
  const std::vector<VendorFile> files = vendor_files(machine);
  for (const VendorFile& file : files) {
    if (file.fault) advice.push_back(*file.fault);
  }
  for (const KnownDriver& driver : known_drivers()) {
    const auto is_working = [&](const PlatformInfo& platform) {
      return platform.device_count > 0 && contains_ignoring_case(platform.name, driver.platform);
    };
    if (std::ranges::any_of(inventory.platforms, is_working)) {
      if (driver.vendor == "PoCL" && !machine.pocl_cache_error.empty()) {
        advice.push_back({formatted("PoCL cannot build kernels: {}.", machine.pocl_cache_error),
                          "Set POCL_CACHE_DIR to a folder that you can write to."});
      }
      continue;
    }
    if (driver.vendor == "PoCL" && !inventory.devices.empty()) continue;
    const auto file = std::ranges::find_if(
        files, [&](const VendorFile& one) { return contains_ignoring_case(one.library, driver.stem); });
    const auto library = std::ranges::find_if(
        driver.libraries, [&](const std::string& name) { return machine.load_error(name).empty(); });
    if (file != files.end()) {
      if (!file->fault) advice.push_back(explain_no_device(driver, machine));
    } else if (library != driver.libraries.end()) {
      advice.push_back(add_vendor_file(driver, *library, machine.vendor_folder));
    } else if (driver.vendor == "NVIDIA" && machine.access_error(driver.device_file) != ENOENT) {
      const std::string error = machine.load_error(driver.libraries.front());
      const std::string remedy = remedy_for_mapping(error, machine);
      advice.push_back({formatted("There is an NVIDIA GPU, but its OpenCL driver cannot be loaded: {}.", error),
                        remedy.empty() ? "Install the driver's OpenCL package (nvidia-opencl-icd on Debian); in a "
                                         "container, set NVIDIA_DRIVER_CAPABILITIES=compute,utility."
                                       : remedy});
    }
  }
  if (inventory.platforms.empty() && std::ranges::none_of(files, &VendorFile::is_unmappable)) {
    advice.push_back(
        {formatted("There is no OpenCL platform: the loader found no working driver in {}.",
                   machine.vendor_folder.string()),
         "Install your GPU's OpenCL driver, or PoCL to run on the CPU (apt install pocl-opencl-icd, or pocl "
         "from conda-forge). If OCL_ICD_VENDORS is set, it must name a folder of .icd files."});
  }
  return advice;
}

}  // namespace xs::apps
