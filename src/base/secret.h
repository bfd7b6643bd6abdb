// A credential or sealed value. It has no conversion, formatter or JSON form, so the only way to
// print one is expose(), which a reviewer can search for.
#pragma once

#include <string>
#include <utility>

namespace clawgate {

class Secret {
 public:
  Secret() = default;
  explicit Secret(std::string value) : value_(std::move(value)) {}

  const std::string& expose() const { return value_; }
  bool empty() const { return value_.empty(); }

  // Takes the same time wherever the values differ.
  bool operator==(const Secret& other) const;

 private:
  std::string value_;
};

}  // namespace clawgate
