// A set of byte strings that can grow at any time and be searched for all at once.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace clawgate {

// A Bloom filter over the keys' first bytes rules out nearly every place in a text, and an ordered
// map settles the rest. No place costs more than kLongStart bytes a comparison unless it starts a
// hit, so time is linear in the text however the keys resemble it or each other.
class PrefixIndex {
 public:
  static constexpr size_t kShortestKey = 4;
  // This much of a key's start is a hit even when the rest does not follow.
  static constexpr size_t kLongStart = 64;

  struct Hit {
    size_t begin;
    size_t end;
    uint32_t tag;
    bool whole;
  };

  // A key that is already there keeps its first tag.
  void add(std::string key, uint32_t tag);
  bool empty() const { return keys_.empty(); }
  // A hit may be reported twice, and hits come in no particular order.
  void search(std::string_view text, const std::function<void(const Hit&)>& on_hit) const;

 private:
  struct Filter {
    void add(uint64_t member);
    bool may_hold(uint64_t member) const;
    // The first of every `stride`-th place from `at` whose next `bytes` may be a member.
    size_t next_candidate(std::string_view text, size_t at, size_t stride, size_t bytes) const;

    std::vector<uint64_t> words;
  };

  void mark(std::string_view key);
  size_t report_keys_at(std::string_view rest, size_t at,
                        const std::function<void(const Hit&)>& on_hit) const;

  std::map<std::string, uint32_t, std::less<>> keys_;
  Filter filter_;
  Filter short_filter_;
};

}  // namespace clawgate
