#include "audit/log_search.h"

#include <algorithm>

#include "audit/log_words.h"
#include "base/limits.h"
#include "base/text.h"

namespace clawgate {
namespace {

constexpr size_t kShortestPrefix = 3;
constexpr size_t kMostSearchTerms = 32;
// In rows read. A look-up in a block costs as much as several.
constexpr size_t kWorkForAPage = 100'000;
constexpr size_t kWorkForALookUp = 10;
constexpr size_t kBytesInAPage = 2 * limits::kMiB;

std::vector<std::string> search_terms(std::string_view query) {
  std::vector<std::string> terms;
  const std::string lower = lowercase(query);
  for (const std::string_view piece : split(lower, ' ')) {
    const size_t colon = piece.find(':');
    if (colon != std::string_view::npos && !piece.ends_with(':') &&
        std::ranges::count(kLogFilters, piece.substr(0, colon)) != 0) {
      terms.emplace_back(piece);
    } else {
      add_words(piece, terms);
    }
  }
  std::ranges::sort(terms, std::greater(), &std::string::size);
  terms.resize(std::min(terms.size(), kMostSearchTerms));
  return terms;
}

class BlockSearch {
 public:
  BlockSearch(Database& database, std::string_view query)
      : database_(database), terms_(search_terms(query)) {}

  BlockPlaces matches_in(int64_t block) {
    BlockPlaces matches = BlockPlaces().set();
    for (auto term = terms_.begin(); term != terms_.end(); ++term) {
      if ((matches &= places_of(*term, block)).any()) continue;
      // What ruled this block out will most likely rule out the next.
      std::rotate(terms_.begin(), term, term + 1);
      break;
    }
    return matches;
  }

  bool is_spent() const { return work_ >= kWorkForAPage; }

 private:
  BlockPlaces places_of(const std::string& term, int64_t block) {
    const bool is_whole = term.size() < kShortestPrefix || term.contains(':');
    const auto rows = database_.rows(
        "SELECT word, places FROM log_words WHERE block = ? AND word >= ? AND word <= ?",
        {block, term, is_whole ? term : term + "\U0010FFFF"});
    work_ += kWorkForALookUp + rows.size();
    BlockPlaces places;
    for (const Json& row : rows) {
      if (is_whole || !row["word"].text().contains(':')) mark_places(row["places"].text(), places);
    }
    return places;
  }

  Database& database_;
  std::vector<std::string> terms_;
  size_t work_ = 0;
};

}  // namespace

LogPage search_log(Database& database, std::string_view query, std::optional<int64_t> before,
                   size_t count) {
  const int64_t newest =
      (*database.row("SELECT MAX(id) AS id FROM log_lines"))["id"].integer().value_or(0);
  BlockSearch search(database, query);
  LogPage page;
  size_t bytes = 0;
  int64_t id = std::clamp<int64_t>(before.value_or(INT64_MAX), 1, newest + 1) - 1;
  while (id > 0 && !search.is_spent()) {
    const int64_t block = id / kLinesInBlock;
    const BlockPlaces matches = search.matches_in(block);
    for (; id > 0 && id >= block * kLinesInBlock; --id) {
      if (!matches[id % kLinesInBlock]) continue;
      if (page.lines.size() == count || bytes >= kBytesInAPage)
        return {std::move(page.lines), id + 1};
      const auto row = database.row("SELECT line FROM log_lines WHERE id = ?", {id});
      if (!row) continue;
      bytes += (*row)["line"].text().size();
      page.lines.push_back(or_throw(Json::parse((*row)["line"].text())));
    }
  }
  if (id > 0) page.next = id + 1;
  return page;
}

std::vector<Json> decisions_over_time(Database& database, Millis since, Millis step) {
  return database.rows(
      "SELECT minute / ? * ? AS start, SUM(allowed) AS allowed, SUM(asked) AS asked, "
      "SUM(denied) AS denied FROM log_minutes WHERE minute >= ? GROUP BY 1 ORDER BY 1",
      {step, step, since});
}

}  // namespace clawgate
