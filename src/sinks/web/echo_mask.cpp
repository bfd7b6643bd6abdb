#include "sinks/web/echo_mask.h"

#include <utility>

namespace clawgate {
namespace {

// As in \u0041.
constexpr size_t kMostBytesForOne = 6;

// The payload's size, once the header is whole.
std::optional<uint64_t> frame_size(std::string_view header) {
  if (header.size() < 2) return std::nullopt;
  const uint64_t short_size = header[1] & 0x7F;
  if (short_size < 126) return short_size;
  if (header.size() < (short_size == 126 ? 4U : 10U)) return std::nullopt;
  uint64_t size = 0;
  for (const unsigned char byte : header.substr(2)) size = size << 8 | byte;
  return size;
}

}  // namespace

EchoMask::EchoMask(const std::vector<Secret>& secrets) {
  for (const Secret& secret : secrets) {
    values_.add(secret);
    std::erase_if(word_ends_, [&](char c) { return secret.expose().contains(c); });
    longest_form_ = std::max(longest_form_, kMostBytesForOne * secret.expose().size());
  }
}

std::string EchoMask::whole(std::string text) const {
  for (const HeldMatch& match : values_.find(text))
    text.replace(match.begin, match.size(), match.size(), '*');
  return text;
}

std::string EchoMask::feed(std::string_view piece) {
  held_ += piece;
  const std::vector<HeldMatch> matches = values_.find(held_);
  const size_t last_word = held_.find_last_of(word_ends_) + 1;
  size_t ready = std::max(last_word, held_.size() - std::min(held_.size(), longest_form_));
  // A match that reaches into what is held may go on, so it stays there as it is.
  for (auto match = matches.rbegin(); match != matches.rend(); ++match) {
    if (match->begin < ready && match->end > ready && ready - match->begin <= longest_form_)
      ready = match->begin;
  }
  for (const HeldMatch& match : matches) {
    if (match.begin < ready) held_.replace(match.begin, match.size(), match.size(), '*');
  }
  std::string passed = held_.substr(0, ready);
  held_.erase(0, ready);
  return passed;
}

std::string EchoMask::feed_frames(std::string_view piece) {
  std::string passed;
  while (!piece.empty()) {
    const size_t count = frame_rest_ == 0 ? 1 : std::min<uint64_t>(frame_rest_, piece.size());
    if (frame_rest_ > 0) {
      passed += feed(piece.substr(0, count));
      frame_rest_ -= count;
      if (frame_rest_ == 0) passed += finish();
    } else if (const auto size = frame_size(frame_header_.append(1, piece[0]))) {
      frame_rest_ = *size;
      passed += std::exchange(frame_header_, {});
    }
    piece.remove_prefix(count);
  }
  return passed;
}

}  // namespace clawgate
