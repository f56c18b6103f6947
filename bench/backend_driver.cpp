// xsbackend LIBRARY: checks and times FP64 work in any shared library with DBCSR's backend interface, ours or a peer's.
// It links neither. It answers each line of its input with one line, so that several backends can take turns:
//   stack FILE            loads lines of "m n k a b c", runs them once, and gives that call's seconds
//   transpose M N COUNT   the same for transposing blocks
//   time                  seconds per call, of back-to-back calls on one stream
// In place of the seconds, the answer may be "declined" or "wrong".
#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "bench/peer_library.hpp"
#include "bench/random_reals.hpp"

// A backend that was built for DBCSR calls its timers.
extern "C" void c_dbcsr_timeset(const char** /*name*/, const int* /*length*/, int* /*handle*/) {}
extern "C" void c_dbcsr_timestop(const int* /*handle*/) {}

namespace {

using xs::bench::random_reals;
using xs::bench::Reals;
using DeviceArray = std::shared_ptr<void>;

constexpr int kReal8 = 3, kLargestTransposed = 80;

struct Product {
  int m, n, k, a, b, c;  // offsets count from one
};

// y += block x, for a column-major block.
void add_product(const double* block, int rows, int columns, const double* x, double* y) {
  for (int j = 0; j < columns; ++j) {
    for (int i = 0; i < rows; ++i) y[i] += *block++ * x[j];
  }
}

// Each C-block is checked through a random vector, which costs little even for large blocks.
bool is_right(const std::vector<Product>& stack, const Reals& a, const Reals& b, const Reals& before,
              const Reals& after, int widest) {
  const Reals x = random_reals(widest);
  Reals expected(before.size()), found(before.size());
  std::set<int> seen;
  for (const Product& p : stack) {
    Reals bx(static_cast<std::size_t>(p.k));
    add_product(b.data() + p.b - 1, p.k, p.n, x.data(), bx.data());
    add_product(a.data() + p.a - 1, p.m, p.k, bx.data(), expected.data() + p.c - 1);
    if (!seen.insert(p.c).second) continue;
    add_product(before.data() + p.c - 1, p.m, p.n, x.data(), expected.data() + p.c - 1);
    add_product(after.data() + p.c - 1, p.m, p.n, x.data(), found.data() + p.c - 1);
  }
  double differences = 0, squares = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    differences += (found[i] - expected[i]) * (found[i] - expected[i]);
    squares += expected[i] * expected[i];
  }
  return std::sqrt(differences / squares) < 1e-13;
}

class Backend {
 public:
  explicit Backend(const char* file) : library_{file} {
    if (!library_) throw std::runtime_error(::dlerror());
    library_.call("c_dbcsr_acc_set_active_device", 0);
    library_.call("c_dbcsr_acc_init");
    library_.call("libsmm_acc_init");
    library_.call("c_dbcsr_acc_stream_create", &stream_, "xsbackend", -1);
  }

  void run_stack(const std::vector<Product>& stack) {
    Product most{};  // the largest extents, and the arrays' lengths
    bool is_uniform = true;
    std::vector<int> device_stack;
    host_stack_.clear();
    for (const Product& p : stack) {
      most = {std::max(most.m, p.m),
              std::max(most.n, p.n),
              std::max(most.k, p.k),
              std::max(most.a, p.a + p.m * p.k),
              std::max(most.b, p.b + p.k * p.n),
              std::max(most.c, p.c + p.m * p.n)};
      is_uniform = is_uniform && p.m == stack[0].m && p.n == stack[0].n && p.k == stack[0].k;
      host_stack_.insert(host_stack_.end(), {p.m, p.n, p.k, p.a, p.b, p.c, 0});
      device_stack.insert(device_stack.end(), {p.a, p.b, p.c});
    }
    const Reals a = random_reals(most.a), b = random_reals(most.b), c = random_reals(most.c);
    const DeviceArray on_a = upload(a), on_b = upload(b), on_c = upload(c), on_stack = upload(device_stack);
    transpose_b(stack, on_b);
    work_ = library_.bind("libsmm_acc_process", host_stack_.data(), on_stack.get(), static_cast<int>(stack.size()),
                          kReal8, on_a.get(), on_b.get(), on_c.get(), most.m, most.n, most.k, kLargestTransposed,
                          static_cast<int>(is_uniform), stream_, stream_);
    arrays_ = {on_a, on_b, on_c, on_stack};
    run_first([&] { return is_right(stack, a, b, c, download(on_c, c.size()), most.n); });
  }

  void run_transposes(int m, int n, int count) {
    const Reals blocks = random_reals(m * n * count);
    std::vector<int> offsets(static_cast<std::size_t>(count));
    std::ranges::generate(offsets, [&, block = 0]() mutable { return m * n * block++; });
    const DeviceArray on_blocks = upload(blocks), on_offsets = upload(offsets);
    work_ = transposing(on_offsets, count, on_blocks, m, n);
    arrays_ = {on_blocks, on_offsets};
    run_first([&] {
      const Reals found = download(on_blocks, blocks.size());
      const double* given = blocks.data();
      for (const int offset : offsets) {
        for (int at = 0; at < m * n; ++at) {
          if (*(found.begin() + offset + at / m + long{at % m} * n) != *given++) return false;
        }
      }
      return true;
    });
  }

  void time() const {
    const int calls = static_cast<int>(std::clamp(0.02 / seconds_per_call(1), 1.0, 200.0));
    std::cout << seconds_per_call(calls) << std::endl;
  }

 private:
  template <class T>
  [[nodiscard]] DeviceArray upload(const std::vector<T>& host) const {
    void* array = nullptr;
    library_.call("c_dbcsr_acc_dev_mem_allocate", &array, host.size() * sizeof(T));
    library_.call("c_dbcsr_acc_memcpy_h2d", host.data(), array, host.size() * sizeof(T), stream_);
    synchronize();
    return {array, [this](void* freed) { library_.status_of("c_dbcsr_acc_dev_mem_deallocate", freed); }};
  }

  [[nodiscard]] Reals download(const DeviceArray& array, std::size_t count) const {
    Reals host(count, NAN);
    library_.call("c_dbcsr_acc_memcpy_d2h", array.get(), host.data(), count * sizeof(double), stream_);
    synchronize();
    return host;
  }

  void synchronize() const { library_.call("c_dbcsr_acc_stream_sync", stream_); }

  [[nodiscard]] std::function<int()> transposing(const DeviceArray& offsets, int count, const DeviceArray& blocks,
                                                 int m, int n) const {
    return library_.bind("libsmm_acc_transpose", offsets.get(), 0, count, blocks.get(), kReal8, m, n,
                         kLargestTransposed, stream_);
  }

  void transpose_b(const std::vector<Product>& stack, const DeviceArray& b) const {
    std::map<std::pair<int, int>, std::set<int>> blocks;
    for (const Product& p : stack) {
      if (std::max(p.k, p.n) <= kLargestTransposed) blocks[{p.k, p.n}].insert(p.b - 1);
    }
    for (const auto& [shape, offsets] : blocks) {
      const DeviceArray list = upload(std::vector(offsets.begin(), offsets.end()));
      if (transposing(list, static_cast<int>(offsets.size()), b, shape.first, shape.second)() != 0)
        throw std::runtime_error("a transpose fails");
      synchronize();
    }
  }

  // NaN if a call is declined.
  [[nodiscard]] double seconds_per_call(int calls) const {
    const auto start = std::chrono::steady_clock::now();
    for (int done = 0; done < calls; ++done) {
      if (work_() < 0) return NAN;
    }
    synchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  }

  void run_first(const std::function<bool()>& check) const {
    const double seconds = seconds_per_call(1);
    std::cout << (std::isnan(seconds) ? "declined" : check() ? std::to_string(seconds) : "wrong") << std::endl;
  }

  xs::bench::PeerLibrary library_;
  void* stream_ = nullptr;
  std::function<int()> work_;
  std::vector<DeviceArray> arrays_;  // what the work uses
  std::vector<int> host_stack_;
};

std::vector<Product> read_stack(const std::string& path) {
  std::vector<Product> stack;
  std::ifstream file(path);
  for (Product p{}; file >> p.m >> p.n >> p.k >> p.a >> p.b >> p.c;) stack.push_back(p);
  if (stack.empty() || !file.eof()) throw std::runtime_error(path + " is no stack file");
  return stack;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("it takes one library, and is meant to be run by scripts/benchmark");
  Backend backend(argv[1]);
  int m = 0, n = 0, count = 0;
  for (std::string word; std::cin >> word;) {
    if (word == "time") {
      backend.time();
    } else if (word == "transpose" && std::cin >> m >> n >> count) {
      backend.run_transposes(m, n, count);
    } else if (word == "stack" && std::getline(std::cin >> std::ws, word)) {
      backend.run_stack(read_stack(word));
    } else {
      throw std::runtime_error("unknown command: " + word);
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "xsbackend: " << error.what() << '\n';
  return 1;
}
