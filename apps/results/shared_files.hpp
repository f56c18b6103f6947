// On a cluster a results database is several files: the named one, and beside it those that ranks, batch jobs and
// runs without file locks wrote instead.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "results/store.hpp"

namespace xs::apps {

// Whether SQLite can lock the file, which need not exist. Never call this during a transaction on the file: it closes
// a descriptor, which releases all POSIX locks of the process on that file.
bool has_locks(const std::filesystem::path& file);

// A name beside `path` that no other process has.
std::filesystem::path unshared_path(const std::filesystem::path& path);

// Whether `path` or a file that is named like one of its ranks' exists.
bool has_files(const std::filesystem::path& path);

// `path` and the files beside it as one store, with the runs numbered by their start. A broken file beside `path` is
// named and left out. Without any file the store is empty, unless it `must_exist`.
Store read_whole_store(const std::filesystem::path& path, bool must_exist = false);
// The same without the files of other ranks and array tasks, of which there may be thousands.
Store read_store_of_task(const std::filesystem::path& path);
// The number under which read_whole_store() gives the run that `path` or a file beside it holds as `number`.
long number_in_whole_store(const std::filesystem::path& path, const std::string& uid, long number);
// Adds `path` and the files beside it to `whole`. Here a broken file is an error, and so is the lack of any.
void merge_whole_store(const std::filesystem::path& path, Store& whole);

// A private copy of a database, as of its last commit. It takes no lock, and leaves the journal of a live writer alone.
class Snapshot {
 public:
  explicit Snapshot(const std::filesystem::path& file);

  // Messages name the original.
  [[nodiscard]] Store open() const;

 private:
  struct Folder {
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();
    std::string path;
  };

  std::filesystem::path original_;
  Folder folder_;
  std::filesystem::path copy_;
};

// Writes to `path`. Without file locks it writes to a new file beside it, which takes the name `path` in the end if
// that is still free.
class StoreWriter {
 public:
  explicit StoreWriter(const std::filesystem::path& path);
  StoreWriter(const StoreWriter&) = delete;
  StoreWriter& operator=(const StoreWriter&) = delete;
  ~StoreWriter();

  Store* operator->() { return &*store_; }

 private:
  std::filesystem::path wanted_, written_;
  std::optional<Store> store_;
};

}  // namespace xs::apps
