#include "results/store.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

constexpr long kApplicationId = 0x58535452;  // "XSTR"
constexpr int kBusyMilliseconds = 60000;
constexpr std::array kTablesOfRows = {"measurements", "trials", "winners"};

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

long Store::merge(Store& other) {
  if (other.select("SELECT 1 FROM runs LIMIT 1").empty()) return 0;
  const auto columns_of = [&](const char* table) {
    const char* sql = "SELECT group_concat(name) FROM pragma_table_info(?) WHERE name NOT IN ('id', 'run')";
    return string_of(select(sql, {table}).at(0).at(0));
  };
  const auto inserter = [&](const std::string& table, const std::string& columns) {
    std::string marks = "?";
    for (auto count = std::ranges::count(columns, ','); count > 0; --count) marks += ", ?";
    return SQLite::Statement(*database_, formatted("INSERT OR IGNORE INTO {} ({}) VALUES ({})", table, columns, marks));
  };
  long added = 0;
  const auto insert = [&](SQLite::Statement& statement, const Row& row) {
    added += naming(name_, [&] {
      statement.reset();
      statement.clearBindings();
      bind(statement, row);
      return statement.exec();
    });
  };
  in_transaction([&] {
    SQLite::Statement runs = inserter("runs", columns_of("runs"));
    other.for_each(formatted("SELECT {} FROM runs ORDER BY id", columns_of("runs")), {},
                   [&](const Row& row) { insert(runs, row); });
    std::map<long, long> our_ids;
    other.for_each("SELECT id, uid, finished_at FROM runs", {}, [&](const Row& row) {
      execute("UPDATE runs SET finished_at = ? WHERE uid = ? AND finished_at IS NULL", {row[2], row[1]});
      our_ids[whole_of(row[0])] = whole_of(select("SELECT id FROM runs WHERE uid = ?", {row[1]}).at(0).at(0));
    });
    for (const char* table : kTablesOfRows) {
      const std::string columns = "run, " + columns_of(table);
      SQLite::Statement rows = inserter(table, columns);
      other.for_each(formatted("SELECT {} FROM {} WHERE run IN (SELECT id FROM runs) ORDER BY id", columns, table), {},
                     [&](Row row) {
                       row[0] = our_ids.at(whole_of(row[0]));
                       insert(rows, row);
                     });
    }
  });
  return added;
}

// By way of negative numbers, since no two rows may share one meanwhile.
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
