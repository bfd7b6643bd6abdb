#include "store/database.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>

#include <map>
#include <mutex>
#include <thread>

#include "base/embedded.h"
#include "base/files.h"

namespace clawgate {

std::span<const EmbeddedFile> migration_files();

class Database::Connection {
 public:
  explicit Connection(const std::string& folder) : path_(folder + "/clawgate.db") {
    or_throw(make_private_folder(folder));
    // SQLite does not wait for its lock while it switches a new file to WAL.
    const FileDescriptor lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
    flock(lock.get(), LOCK_EX);
    if (!path_exists(path_)) or_throw(replace_file(path_, ""));
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(path_.c_str(), &opened,
                                       SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(opened);
    check(status);
    sqlite3_busy_timeout(handle_.get(), 10'000);
    script("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=FAST");
    migrate();
  }

  std::vector<Json> rows(const std::string& sql, Values values) {
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> statement(prepared(sql),
                                                                            sqlite3_reset);
    int index = 0;
    for (const Json& value : values) check(bind(statement.get(), ++index, value));
    std::vector<Json> result;
    int status = SQLITE_OK;
    while ((status = sqlite3_step(statement.get())) == SQLITE_ROW)
      result.push_back(current_row(statement.get()));
    check(status);
    return result;
  }

  int64_t changes() const { return sqlite3_changes64(handle_.get()); }

  void transaction(const std::function<void()>& work) {
    if (sqlite3_get_autocommit(handle_.get()) == 0) return work();
    script("BEGIN IMMEDIATE");
    try {
      work();
      script("COMMIT");
    } catch (...) {
      sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
      throw;
    }
  }

 private:
  struct Closer {
    void operator()(sqlite3* handle) const { sqlite3_close(handle); }
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };

  void check(int status) const {
    if (status != SQLITE_OK && status != SQLITE_DONE)
      throw Failure("{}: {}", path_, sqlite3_errmsg(handle_.get()));
  }

  void script(const std::string& sql) {
    check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }

  // The format's version is the number of migrations applied.
  void migrate() {
    const auto migrations = migration_files();
    const auto version =
        static_cast<size_t>(*rows("PRAGMA user_version", {})[0]["user_version"].integer());
    if (version > migrations.size())
      throw Failure("{} was written by a newer Clawgate; upgrade this one", path_);
    if (version == migrations.size()) return;
    transaction([&] {
      for (const EmbeddedFile& migration : migrations.subspan(version))
        script(std::string(migration.bytes));
      script(fmt::format("PRAGMA user_version={}", migrations.size()));
    });
  }

  sqlite3_stmt* prepared(const std::string& sql) {
    auto& statement = statements_[sql];
    if (!statement) {
      sqlite3_stmt* compiled = nullptr;
      check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &compiled, nullptr));
      statement.reset(compiled);
    }
    return statement.get();
  }

  static int bind(sqlite3_stmt* statement, int index, const Json& value) {
    if (value.is_null()) return sqlite3_bind_null(statement, index);
    if (!value.is_string()) return sqlite3_bind_int64(statement, index, value.integer().value());
    return sqlite3_bind_text64(statement, index, value.text().data(), value.text().size(),
                               SQLITE_STATIC, SQLITE_UTF8);
  }

  static Json current_row(sqlite3_stmt* statement) {
    Json::Object columns;
    for (int i = 0; i < sqlite3_column_count(statement); ++i) {
      Json value;
      if (sqlite3_column_type(statement, i) == SQLITE_INTEGER) {
        value = sqlite3_column_int64(statement, i);
      } else if (const unsigned char* text = sqlite3_column_text(statement, i)) {
        value =
            std::string(reinterpret_cast<const char*>(text), sqlite3_column_bytes(statement, i));
      }
      columns.push_back({sqlite3_column_name(statement, i), std::move(value)});
    }
    return Json::object(std::move(columns));
  }

  std::string path_;
  std::unique_ptr<sqlite3, Closer> handle_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Closer>> statements_;
};

// One a thread, so that a read never waits behind another thread's sync.
struct Database::Connections {
  std::mutex mutex;
  std::map<std::thread::id, std::unique_ptr<Connection>> by_thread;
};

Database::Database(std::string state_folder)
    : state_folder_(std::move(state_folder)), connections_(std::make_unique<Connections>()) {}

Database::~Database() = default;

Database::Connection& Database::connection() {
  std::unique_lock lock(connections_->mutex);
  auto& connection = connections_->by_thread[std::this_thread::get_id()];
  lock.unlock();
  if (!connection) connection = std::make_unique<Connection>(state_folder_);
  return *connection;
}

std::vector<Json> Database::rows(const std::string& sql, Values values) {
  return connection().rows(sql, values);
}

std::optional<Json> Database::row(const std::string& sql, Values values) {
  std::vector<Json> found = rows(sql, values);
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

int64_t Database::run(const std::string& sql, Values values) {
  rows(sql, values);
  return connection().changes();
}

void Database::transaction(const std::function<void()>& work) {
  connection().transaction(work);
}

}  // namespace clawgate
