// Overwrites credentials with `*` where a server sends them back, plain or encoded. Lengths stay as
// they were, so framing still holds.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "scan/held_values.h"

namespace clawgate {

class EchoMask {
 public:
  explicit EchoMask(const std::vector<Secret>& secrets);

  std::string whole(std::string text) const;
  // For a stream. An unfinished word is held back, since it could be the start of a credential.
  std::string feed(std::string_view piece);
  std::string finish() { return whole(std::exchange(held_, {})); }
  // For what a WebSocket server sends. A frame that has ended is never delayed.
  std::string feed_frames(std::string_view piece);

 private:
  HeldValues values_;
  std::string word_ends_ = "\n \"'<>{},";
  size_t longest_form_ = 0;
  std::string held_;
  // The start of a frame's header, and how much of the current frame is still to come.
  std::string frame_header_;
  uint64_t frame_rest_ = 0;
};

}  // namespace clawgate
