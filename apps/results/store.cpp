#include "results/store.hpp"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/SQLiteCpp.h>

#include <array>
#include <fstream>

#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

constexpr long kApplicationId = 0x58535452;  // "XSTR"
constexpr int kBusyMilliseconds = 60000;
constexpr std::array kTablesOfRows = {"measurements", "trials", "winners"};

void bind_values(SQLite::Statement& statement, const Row& values) {
  for (int index = 1; const Value& value : values) {
    if (const auto* text = std::get_if<std::string>(&value)) statement.bind(index, *text);
    if (const auto* real = std::get_if<double>(&value)) statement.bind(index, *real);
    if (const auto* whole = std::get_if<long>(&value)) statement.bind(index, std::int64_t{*whole});
    if (const auto* truth = std::get_if<bool>(&value)) statement.bind(index, *truth ? 1 : 0);
    ++index;
  }
}

Value value_of(const SQLite::Column& column) {
  if (column.isInteger()) return long{column.getInt64()};
  if (column.isFloat()) return column.getDouble();
  return column.isNull() ? Value() : Value(column.getString());
}

// Turns SQLite's errors into UsageErrors that name the file.
template <class Body>
auto naming(const std::string& file, const Body& body) {
  try {
    return body();
  } catch (const SQLite::Exception& error) {
    refuse("{}: {}", file, error.what());
  }
}

// Absolute, so that SQLite gives no name a special meaning.
std::string file_name(const std::filesystem::path& path) {
  return path.empty() ? ":memory:" : std::filesystem::absolute(path).string();
}

}  // namespace

std::string Store::Cursor::text(const char* column) const { return statement.getColumn(column).getString(); }
long Store::Cursor::whole(const char* column) const { return statement.getColumn(column).getInt64(); }
double Store::Cursor::real(const char* column) const { return statement.getColumn(column).getDouble(); }

std::optional<double> Store::Cursor::optional_real(const char* column) const {
  return statement.isColumnNull(column) ? std::nullopt : std::optional(real(column));
}

Row Store::Cursor::values() const {
  Row row(static_cast<std::size_t>(statement.getColumnCount()));
  for (int index = 0; Value & value : row) value = value_of(statement.getColumn(index++));
  return row;
}

void refuse_to_replace_database(const std::filesystem::path& path) {
  std::error_code ignored;
  std::string header;
  if (std::filesystem::is_regular_file(path, ignored)) std::ifstream(path).read(header.assign(15, ' ').data(), 15);
  if (header == "SQLite format 3")
    refuse("{} is a database, and is not replaced; --db names the one to read", path.string());
}

Store::Store(const std::filesystem::path& path, Access access, std::span<const char* const> steps,
             const std::string& name)
    : name_(name.empty() ? path.string() : name) {
  std::error_code ignored;
  if (access == Access::write && path.has_parent_path())
    std::filesystem::create_directories(path.parent_path(), ignored);
  // Writable even for reading, since the journal of a killed writer may have to be rolled back.
  const auto open = [&](const std::filesystem::path& file) {
    const int flags = SQLite::OPEN_READWRITE | (access == Access::read ? 0 : SQLite::OPEN_CREATE);
    const char* file_system = access == Access::unshared ? "unix-none" : "";
    database_ = naming(name_, [&] {
      return std::make_shared<SQLite::Database>(file_name(file), flags, kBusyMilliseconds, std::string(file_system));
    });
  };
  open(path);
  const long version = check_version(steps.size());
  if (version == static_cast<long>(steps.size())) return;
  // The file may be read-only, or still in use by the older release, so a reader migrates a copy in memory.
  if (access == Access::read) {
    const std::shared_ptr<SQLite::Database> file = database_;
    open({});
    if (version > 0) naming(name_, [&] { return SQLite::Backup(*database_, *file).executeStep(); });
  }
  migrate(steps);
}

long Store::check_version(std::size_t newest) {
  long id = 0, version = 0, tables = 0;
  for_each("SELECT *, (SELECT count(*) FROM sqlite_master) AS tables FROM pragma_application_id, pragma_user_version",
           {}, [&](const Cursor& row) {
             id = row.whole("application_id");
             version = row.whole("user_version");
             tables = row.whole("tables");
           });
  const bool is_empty = id == 0 && version == 0 && tables == 0;
  if (!is_empty && (id != kApplicationId || version < 1))
    refuse("{}: this database does not belong to libxstream; it is left as it is", name_);
  if (version > static_cast<long>(newest)) {
    refuse("{}: schema version {} is from a newer libxstream (this one knows {}); it is left as it is", name_, version,
           newest);
  }
  return version;
}

void Store::migrate(std::span<const char* const> steps) {
  in_transaction([&] {
    // The version is read again under the lock, since another process may have migrated the file meanwhile.
    for (const char* step : steps.subspan(static_cast<std::size_t>(check_version(steps.size())))) {
      naming(name_, [&] { return database_->exec(step); });
    }
    execute(formatted("PRAGMA application_id = {}", kApplicationId));
    execute(formatted("PRAGMA user_version = {}", steps.size()));
  });
}

void Store::for_each(const std::string& sql, const Row& values, const std::function<void(const Cursor&)>& visit) {
  naming(name_, [&] {
    SQLite::Statement statement(*database_, sql);
    bind_values(statement, values);
    while (statement.executeStep()) visit({statement});
  });
}

std::vector<Row> Store::select(const std::string& sql, const Row& values) {
  return collect<Row>(sql, values, [](const Cursor& row) { return row.values(); });
}

void Store::execute(const std::string& sql, const Row& values) { select(sql, values); }

void Store::in_transaction(const std::function<void()>& body) {
  execute("BEGIN IMMEDIATE");
  try {
    body();
    execute("COMMIT");
  } catch (...) {
    database_->tryExec("ROLLBACK");
    throw;
  }
}

// Run numbers differ between stores, so a row finds its run here by the run's uid.
long Store::copy_rows(Store& other, const std::string& table) {
  const auto names = collect<std::string>("SELECT name FROM pragma_table_info(?) WHERE name NOT IN ('id', 'run')",
                                          {table}, [](const Cursor& row) { return row.text("name"); });
  const std::string columns = joined(names, ", "), marks = joined(std::vector<std::string>(names.size(), "?"), ", ");
  const bool is_runs = table == "runs";
  SQLite::Statement insert(
      *database_, is_runs
                      ? formatted("INSERT OR IGNORE INTO runs ({}) VALUES ({})", columns, marks)
                      : formatted("INSERT OR IGNORE INTO {} (run, {}) VALUES ((SELECT id FROM runs WHERE uid = ?), {})",
                                  table, columns, marks));
  const char* run_uid = is_runs ? "" : "(SELECT uid FROM runs WHERE id = run), ";
  long added = 0;
  other.for_each(formatted("SELECT {}{} FROM {} ORDER BY id", run_uid, columns, table), {}, [&](const Cursor& row) {
    added += naming(name_, [&] {
      insert.reset();
      insert.clearBindings();
      bind_values(insert, row.values());
      return insert.exec();
    });
  });
  return added;
}

long Store::merge_runs(Store& other) {
  long added = 0;
  in_transaction([&] { added = copy_rows(other, "runs"); });
  return added;
}

long Store::merge(Store& other) {
  if (other.select("SELECT 1 FROM runs LIMIT 1").empty()) return 0;
  long added = 0;
  in_transaction([&] {
    added = copy_rows(other, "runs");
    other.for_each("SELECT finished_at, uid FROM runs", {}, [&](const Cursor& row) {
      execute("UPDATE runs SET finished_at = ? WHERE uid = ? AND finished_at IS NULL", row.values());
    });
    for (const char* table : kTablesOfRows) added += copy_rows(other, table);
  });
  return added;
}

// The new numbers are negative at first, so that none collides with an old one during the update.
void Store::number_by_start() {
  const auto renumber = [&](const char* table, const char* column) {
    execute(formatted("UPDATE {0} SET {1} = -(SELECT new FROM numbers WHERE old = {0}.{1})", table, column));
    execute(formatted("UPDATE {0} SET {1} = -{1}", table, column));
  };
  const auto number = [&](const char* table, const char* order) {
    execute("DELETE FROM numbers");
    execute(formatted("INSERT INTO numbers SELECT id, row_number() OVER (ORDER BY {}) FROM {}", order, table));
    renumber(table, "id");
  };
  in_transaction([&] {
    execute("CREATE TABLE numbers (old INTEGER PRIMARY KEY, new INTEGER)");
    number("runs", "started_at, id");
    for (const char* table : kTablesOfRows) renumber(table, "run");
    for (const char* table : kTablesOfRows) number(table, "run, position");
    execute("DROP TABLE numbers");
  });
}

}  // namespace xs::apps
