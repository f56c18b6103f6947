// A results database on a cluster is the named file, and those that ranks, batch jobs and runs without file locks
// wrote beside it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "results/store.hpp"

namespace xs::apps {

// Whether SQLite can lock the file, which need not exist. Not during a transaction on it, whose locks would be lost.
bool has_locks(const std::filesystem::path& file);

// A name beside `path` that no other process has.
std::filesystem::path unshared_path(const std::filesystem::path& path);

// `path`, if it exists, after the files beside it.
std::vector<std::filesystem::path> files_of_store(const std::filesystem::path& path);

// All of them as one, with the runs numbered by their start. A broken file beside `path` is named and left out.
Store read_whole_store(const std::filesystem::path& path);
// The same without the files of other ranks and array tasks, of which there may be thousands.
Store read_store_of_task(const std::filesystem::path& path);

// A private copy of a database, as of its last commit. It takes no lock, and leaves the journal of a live writer alone.
class Snapshot {
 public:
  explicit Snapshot(const std::filesystem::path& file);

  // Messages name the original.
  [[nodiscard]] Store open() const;
  // Returns the number of new rows.
  long merge_into(Store& store) const;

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

// Writes to `path`, or where there are no locks to a file of its own beside it. That one is renamed in the end, if
// there is still no `path`.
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
