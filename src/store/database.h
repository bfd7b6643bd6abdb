// The database in the state folder, migrated to this program's version. Any thread may use it,
// and so may several processes at once. Every failure throws Failure.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"

namespace clawgate {

class Database {
 public:
  // Strings, integers and nulls, for the `?` marks in order.
  using Values = std::initializer_list<Json>;

  // Nothing is opened until the first statement.
  explicit Database(std::string state_folder);
  ~Database();

  // Each row is an object, by column name.
  std::vector<Json> rows(const std::string& sql, Values values = {});
  std::optional<Json> row(const std::string& sql, Values values = {});
  // The number of rows changed.
  int64_t run(const std::string& sql, Values values = {});
  // Excludes all other writers, and rolls back if `work` throws. Inside another, it joins that one.
  void transaction(const std::function<void()>& work);

  const std::string& state_folder() const { return state_folder_; }

 private:
  class Connection;
  struct Connections;
  Connection& connection();

  std::string state_folder_;
  std::unique_ptr<Connections> connections_;
};

}  // namespace clawgate
