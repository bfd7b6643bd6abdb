#include "scan/prefix_index.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace clawgate {
namespace {

constexpr size_t kWord = sizeof(uint64_t);
constexpr size_t kSmallestFilter = 512;

uint64_t first_word(std::string_view bytes) {
  uint64_t word = 0;
  if (bytes.size() >= kWord) {
    std::memcpy(&word, bytes.begin(), kWord);
  } else {
    std::memcpy(&word, bytes.begin(), bytes.size());
  }
  return word;
}

// What the filter knows of a key that is shorter than a word.
uint64_t short_start(uint64_t word) {
  static_assert(std::endian::native == std::endian::little && PrefixIndex::kShortestKey == 4);
  return static_cast<uint32_t>(word);
}

struct FilterBits {
  FilterBits(uint64_t start, size_t filter_size) {
    const uint64_t hash = start * 0x9E3779B97F4A7C15;
    slot = hash >> 44 & (filter_size - 1);
    first = hash >> 38 & 63;
    second = hash >> 32 & 63;
  }

  size_t slot;
  unsigned first;
  unsigned second;
};

size_t shared_start(std::string_view a, std::string_view b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

}  // namespace

void PrefixIndex::add(std::string key, uint32_t tag) {
  const auto [entry, is_new] = keys_.emplace(std::move(key), tag);
  if (!is_new) return;
  if (keys_.size() <= filter_.size()) return mark(entry->first);
  filter_.assign(std::max(kSmallestFilter, 2 * filter_.size()), 0);
  for (const auto& each : keys_) mark(each.first);
}

void PrefixIndex::mark(std::string_view key) {
  const bool is_short = key.size() < kWord;
  has_short_keys_ |= is_short;
  const FilterBits bits(is_short ? short_start(first_word(key)) : first_word(key), filter_.size());
  filter_[bits.slot] |= uint64_t{1} << bits.first | uint64_t{1} << bits.second;
}

inline bool PrefixIndex::may_hold(uint64_t start) const {
  const FilterBits bits(start, filter_.size());
  const uint64_t slot = *(filter_.data() + bits.slot);
  return (slot >> bits.first & slot >> bits.second & 1) != 0;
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
  for (size_t at = 0; at + kShortestKey <= text.size(); ++at) {
    const std::string_view rest(text.begin() + at, text.size() - at);
    const uint64_t word = first_word(rest);
    if (!may_hold(word) && !(has_short_keys_ && may_hold(short_start(word)))) [[likely]]
      continue;
    // Comparing at length again inside a hit would be quadratic on repetitive text.
    const size_t reach = at < covered ? kLongStart : rest.size();
    covered = std::max(covered, at + report_keys_at(rest.substr(0, reach), at, on_hit));
  }
}

}  // namespace clawgate
