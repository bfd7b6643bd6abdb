// Helpers that tests of every folder share.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/files.h"
#include "base/json.h"

namespace clawgate {

inline void PrintTo(const Json& value, std::ostream* out) {
  *out << value.dump();
}

inline Json json(std::string text) {
  return or_throw(Json::parse(std::move(text)));
}

// The folder of outside data. It is absent on most machines, and tests then skip.
inline std::string data_folder() {
  return environment("CLAWGATE_DATA").value_or("../shared/data");
}

#define SKIP_WITHOUT_DATA()                  \
  if (!clawgate::path_exists(data_folder())) \
  GTEST_SKIP() << "no data folder at " << data_folder() << "; set CLAWGATE_DATA"

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "clawgate-XXXXXX") {
    path_ = real_path(mkdtemp(path_.data()), "/");
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

  std::string write(std::string_view name, std::string_view bytes) const {
    std::filesystem::create_directories(parent_of(*this / name));
    or_throw(replace_file(*this / name, bytes));
    return *this / name;
  }

 private:
  std::string path_;
};

}  // namespace clawgate

#define EXPECT_CONTAINS(text, part) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, part, std::string(text))
