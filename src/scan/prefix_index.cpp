#include "scan/prefix_index.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace clawgate {
namespace {

constexpr size_t kWord = sizeof(uint64_t);
constexpr size_t kSmallestFilter = 512;
constexpr size_t kShortFilter = 4096;
constexpr size_t kFilterWordsPerKey = 2;

// A key of kSampled bytes or more is known by a piece at each of its first kStride places, so the
// search need only try every kStride-th place of a text. A shorter key is known by its start.
constexpr size_t kStride = 4;
constexpr size_t kPiece = 6;
constexpr size_t kSampled = kPiece + kStride - 1;

// Bytes past the end read as zero.
uint64_t word_at(std::string_view bytes, size_t at) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t word = 0;
  if (at + kWord <= bytes.size()) [[likely]] {
    std::memcpy(&word, bytes.begin() + at, kWord);
  } else {
    std::memcpy(&word, bytes.begin() + at, bytes.size() - at);
  }
  return word;
}

constexpr uint64_t first_bytes(uint64_t word, size_t count) {
  return word & (~uint64_t{0} >> (8 * (kWord - count)));
}

// Two bits of one word stand for a member.
struct FilterBits {
  FilterBits(uint64_t member, size_t filter_size) {
    const uint64_t hash = member * 0x9E3779B97F4A7C15;
    slot = hash >> 32 & (filter_size - 1);
    first = hash >> 58;
    second = hash >> 52 & 63;
  }

  size_t slot;
  unsigned first;
  unsigned second;
};

size_t shared_start(std::string_view a, std::string_view b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

}  // namespace

void PrefixIndex::Filter::add(uint64_t member) {
  const FilterBits bits(member, words.size());
  words[bits.slot] |= uint64_t{1} << bits.first | uint64_t{1} << bits.second;
}

inline bool PrefixIndex::Filter::may_hold(uint64_t member) const {
  const FilterBits bits(member, words.size());
  const uint64_t word = *(words.data() + bits.slot);
  if ((word >> bits.first & 1) == 0) [[likely]]
    return false;
  return (word >> bits.second & 1) != 0;
}

size_t PrefixIndex::Filter::next_candidate(std::string_view text, size_t at, size_t stride,
                                           size_t bytes) const {
  const uint64_t mask = first_bytes(~uint64_t{0}, bytes);
  for (; at + kWord <= text.size(); at += stride) {
    if (may_hold(word_at(text, at) & mask)) [[unlikely]]
      return at;
  }
  while (at + bytes <= text.size() && !may_hold(word_at(text, at) & mask)) at += stride;
  return at + bytes <= text.size() ? at : std::string_view::npos;
}

void PrefixIndex::add(std::string key, uint32_t tag) {
  const auto [entry, is_new] = keys_.emplace(std::move(key), tag);
  if (!is_new) return;
  if (keys_.size() * kFilterWordsPerKey <= filter_.words.size()) return mark(entry->first);
  filter_.words.assign(std::max(kSmallestFilter, 2 * filter_.words.size()), 0);
  for (const auto& each : keys_) mark(each.first);
}

void PrefixIndex::mark(std::string_view key) {
  if (key.size() >= kSampled) {
    filter_.add(word_at(key, 0));
    for (size_t at = 0; at < kStride; ++at) filter_.add(first_bytes(word_at(key, at), kPiece));
    return;
  }
  short_filter_.words.resize(kShortFilter);
  short_filter_.add(first_bytes(word_at(key, 0), kShortestKey));
}

// Gives the size of the longest hit.
size_t PrefixIndex::report_keys_at(std::string_view rest, size_t at,
                                   const std::function<void(const Hit&)>& on_hit) const {
  size_t longest = 0;
  const auto report = [&](const auto& entry, size_t size) {
    const bool whole = size == entry.first.size();
    if (!whole && (size < kLongStart || size <= longest)) return;
    longest = std::max(longest, size);
    on_hit({at, at + size, entry.second, whole});
  };
  // The keys that share most with the text are its two neighbours in the order.
  auto after = keys_.upper_bound(rest);
  if (after != keys_.end()) report(*after, shared_start(after->first, rest));
  while (after != keys_.begin()) {
    const auto& before = *std::prev(after);
    const size_t shared = shared_start(before.first, rest);
    if (shared < kShortestKey) break;
    report(before, shared);
    // A shorter key may fit too. Those of kLongStart bytes or more lie inside this hit.
    rest =
        rest.substr(0, std::min(shared == before.first.size() ? shared - 1 : shared, kLongStart));
    after = keys_.upper_bound(rest);
  }
  return longest;
}

void PrefixIndex::search(std::string_view text,
                         const std::function<void(const Hit&)>& on_hit) const {
  if (empty()) return;
  size_t covered = 0;
  const auto look_up = [&](size_t at) {
    // Comparing at length again inside a hit would be quadratic on repetitive text.
    const std::string_view rest = text.substr(at, at < covered ? kLongStart : text.size());
    covered = std::max(covered, at + report_keys_at(rest, at, on_hit));
  };
  for (size_t sample = 0;; sample += kStride) {
    sample = filter_.next_candidate(text, sample, kStride, kPiece);
    if (sample == std::string_view::npos) break;
    for (size_t at = sample - std::min(sample, kStride - 1); at <= sample; ++at) {
      if (filter_.may_hold(word_at(text, at))) look_up(at);
    }
  }
  if (short_filter_.words.empty()) return;
  for (size_t at = 0;; ++at) {
    at = short_filter_.next_candidate(text, at, 1, kShortestKey);
    if (at == std::string_view::npos) break;
    report_keys_at(text.substr(at, kSampled - 1), at, on_hit);
  }
}

}  // namespace clawgate
