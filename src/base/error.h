// Two ways to fail. Bad input and an absent peer are expected, and come back as a Result.
// A broken disk or database throws Failure, which each door turns into a denial.
#pragma once

#include <fmt/core.h>

#include <expected>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace clawgate {

struct Error {
  std::string message;
};

template <typename T = void>
using Result = std::expected<T, Error>;

template <typename... Args>
std::unexpected<Error> fail(fmt::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{fmt::format(format, std::forward<Args>(args)...)});
}

inline std::unexpected<Error> fail(Error error) {
  return std::unexpected(std::move(error));
}

class Failure : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Failure(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

template <typename T>
T or_throw(Result<T> result) {
  if (!result) throw Failure("{}", result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

// The text of the current errno.
std::string system_error_text();

// Tells the operator something on standard error, as one line with no control characters.
void report(std::string_view message);

}  // namespace clawgate
