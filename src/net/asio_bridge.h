// Lets a Task await an Asio operation. For this folder's sources only.
#pragma once

#include <boost/asio/io_context.hpp>
#include <coroutine>
#include <optional>
#include <tuple>

namespace clawgate {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;

asio::io_context& event_loop();

// `start` is given the completion handler; awaiting gives the handler's arguments.
template <typename... Arguments>
auto completion(auto start) {
  struct Awaiter : std::suspend_always {
    void await_suspend(std::coroutine_handle<> awaiter) {
      begin([this, awaiter](Arguments... arguments) {
        result.emplace(std::move(arguments)...);
        awaiter.resume();
      });
    }
    std::tuple<Arguments...> await_resume() { return std::move(*result); }

    decltype(start) begin;
    std::optional<std::tuple<Arguments...>> result;
  };
  return Awaiter{{}, std::move(start), {}};
}

}  // namespace clawgate
