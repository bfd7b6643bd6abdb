// Finds calls that a model writes into its text as `<tool_call>...</tool_call>`, in text that
// arrives in pieces, in linear time. The last call may lack its closing tag. A tag that is only
// mentioned in a sentence is prose.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "wire/model/model_call.h"

namespace clawgate {

class HermesScanner {
 public:
  struct Span {
    // Offsets in all the text fed so far, tags included.
    size_t begin;
    size_t end;
    ModelCall call;
  };
  struct Found {
    std::vector<Span> calls;
    std::string prose;
  };

  Found feed(std::string_view text);
  Found finish();

  // Whether the text ends inside a call, or in what may be the start of one.
  bool holds_text() const { return !held_.empty(); }
  bool inside_call() const { return inside_call_; }

 private:
  std::string held_;
  size_t held_offset_ = 0;
  // How much of a call's text is known to hold no closing tag.
  size_t searched_ = 0;
  bool inside_call_ = false;
};

}  // namespace clawgate
