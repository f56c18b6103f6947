#include "results/store.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include <fstream>

#include "runtime/usage_error.hpp"

namespace xs::apps {
namespace {

constexpr long kApplicationId = 0x58535452;  // "XSTR"
constexpr int kBusyMilliseconds = 60000;

void bind(SQLite::Statement& statement, const Row& values) {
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

double number_of(const Value& value) {
  if (const auto* whole = std::get_if<long>(&value)) return static_cast<double>(*whole);
  return std::holds_alternative<double>(value) ? std::get<double>(value) : 0;
}

long whole_of(const Value& value) { return std::holds_alternative<long>(value) ? std::get<long>(value) : 0; }

std::string string_of(const Value& value) {
  return std::holds_alternative<std::string>(value) ? std::get<std::string>(value) : "";
}

void refuse_to_replace_database(const std::filesystem::path& path) {
  std::error_code ignored;
  std::string header;
  if (std::filesystem::is_regular_file(path, ignored)) std::ifstream(path).read(header.assign(15, ' ').data(), 15);
  if (header == "SQLite format 3")
    refuse("{} is a database, and is not replaced; --db names the one to read", path.string());
}

Store::Store(const std::filesystem::path& path, Access access, std::span<const char* const> steps) : name_(path) {
  std::error_code ignored;
  if (access == Access::write && path.has_parent_path())
    std::filesystem::create_directories(path.parent_path(), ignored);
  // Writable even for reading, since the journal of a killed writer may have to be rolled back.
  const auto open = [&](const std::filesystem::path& file) {
    const int flags = SQLite::OPEN_READWRITE | (access == Access::write ? SQLite::OPEN_CREATE : 0);
    database_ =
        naming(name_, [&] { return std::make_shared<SQLite::Database>(file_name(file), flags, kBusyMilliseconds); });
  };
  open(path);
  const long version = check_version(steps.size());
  if (version == 0 && access == Access::read) open({});
  if (version < static_cast<long>(steps.size())) migrate(steps);
}

long Store::check_version(std::size_t newest) {
  const Row found = select(
                        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) FROM "
                        "pragma_application_id, pragma_user_version")
                        .at(0);
  const long id = whole_of(found[0]), version = whole_of(found[1]);
  const bool is_empty = id == 0 && version == 0 && whole_of(found[2]) == 0;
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
    // Again, now under the lock: another process may have been first.
    for (const char* step : steps.subspan(static_cast<std::size_t>(check_version(steps.size())))) {
      naming(name_, [&] { return database_->exec(step); });
    }
    execute(formatted("PRAGMA application_id = {}", kApplicationId));
    execute(formatted("PRAGMA user_version = {}", steps.size()));
  });
}

void Store::for_each(const std::string& sql, const Row& values, const std::function<void(const Row&)>& visit) {
  naming(name_, [&] {
    SQLite::Statement statement(*database_, sql);
    bind(statement, values);
    Row row(static_cast<std::size_t>(statement.getColumnCount()));
    while (statement.executeStep()) {
      for (int index = 0; Value & value : row) value = value_of(statement.getColumn(index++));
      visit(row);
    }
  });
}

std::vector<Row> Store::select(const std::string& sql, const Row& values) {
  std::vector<Row> rows;
  for_each(sql, values, [&](const Row& row) { rows.push_back(row); });
  return rows;
}

long Store::execute(const std::string& sql, const Row& values) {
  select(sql, values);
  return database_->getChanges();
}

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

long Store::merge(const std::filesystem::path& other) {
  if (Store(other, Access::read).select("SELECT 1 FROM runs LIMIT 1").empty()) return 0;
  std::error_code ignored;
  if (std::filesystem::equivalent(other, name_, ignored)) return 0;
  const auto columns_of = [&](const char* table) {
    const char* sql = "SELECT group_concat(name) FROM pragma_table_info(?) WHERE name NOT IN ('id', 'run')";
    return string_of(select(sql, {table}).at(0).at(0));
  };
  long added = 0;
  execute("ATTACH ? AS other", {file_name(other)});
  in_transaction([&] {
    added += execute(
        formatted("INSERT OR IGNORE INTO main.runs ({0}) SELECT {0} FROM other.runs ORDER BY id", columns_of("runs")));
    execute(
        "UPDATE main.runs AS ours SET finished_at = (SELECT finished_at FROM other.runs WHERE uid = ours.uid) WHERE "
        "finished_at IS NULL");
    for (const char* table : {"measurements", "trials", "winners"}) {
      added += execute(formatted(
          "INSERT OR IGNORE INTO main.{0} (run, {1}) SELECT ours.id, {1} FROM other.{0} AS rows "
          "JOIN other.runs AS theirs ON theirs.id = rows.run JOIN main.runs AS ours USING (uid) ORDER BY rows.id",
          table, columns_of(table)));
    }
  });
  execute("DETACH other");
  return added;
}

}  // namespace xs::apps
