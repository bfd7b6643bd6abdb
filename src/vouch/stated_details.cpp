#include "vouch/stated_details.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "scan/ascii.h"
#include "vouch/argument_words.h"

namespace clawgate {
namespace {

// "1,200.50", "1.200,50" and "12,50" are all sums.
std::optional<double> sum_in(std::string_view text) {
  const size_t mark = text.find_last_of(".,");
  const bool has_cents = mark != std::string_view::npos && text.size() - mark != 4;
  std::string digits(has_cents ? text.substr(0, mark) : text);
  std::erase_if(digits, [](char c) { return c == '.' || c == ','; });
  return parse_number(has_cents ? fmt::format("{}.{}", digits, text.substr(mark + 1)) : digits);
}

// "$20" and "20 EUR" give 20.
std::string_view bare_sum(std::string_view text) {
  const size_t first = text.find_first_of("-.0123456789");
  const size_t last = text.find_last_of("0123456789");
  if (last == std::string_view::npos) return text;
  const auto is_currency = [](std::string_view word) {
    return trim(word).empty() || word_list("currencies").contains(singular(lowercase(trim(word))));
  };
  return is_currency(text.substr(0, first)) && is_currency(text.substr(last + 1))
             ? text.substr(first, last + 1 - first)
             : text;
}

bool is_given_as_sum(const UserWords& words, size_t index) {
  const std::vector<UserWord>& all = words.all();
  const WordSet& currencies = word_list("currencies");
  const std::string& text = all[index].text;
  const bool has_cents = text.size() > 3 && text[text.size() - 3] == '.';
  const bool follows_name = index > 0 && ascii::is_upper(all[index - 1].text[0]) &&
                            words.follows(index - 1, word_list("before_amounts"));
  return has_cents || follows_name || words.follows(index, currencies) ||
         words.follows(index, word_list("before_amounts")) ||
         (index + 1 < all.size() && currencies.contains(singular(all[index + 1].normal)));
}

// The largest sum that the user gave, if the value is not covered by any.
std::optional<std::string> exceeded_sum(const UserWords& words, const Json& value, bool in_cents) {
  if (words.has_any(word_list("open_amounts"))) return std::nullopt;
  std::optional<double> amount =
      value.is_number() ? value.number() : sum_in(bare_sum(value.text()));
  if (amount && in_cents) *amount /= 100;
  std::optional<std::pair<double, std::string>> largest;
  for (size_t i = 0; i < words.all().size(); ++i) {
    const UserWord& word = words.all()[i];
    const std::optional<double> sum = sum_in(word.text);
    if (!sum) continue;
    if (sum == amount && !word.negated) return std::nullopt;
    if (is_given_as_sum(words, i) && (!largest || *sum > largest->first))
      largest = {*sum, word.text};
  }
  if (!largest || (amount && *amount >= 0 && *amount <= largest->first)) return std::nullopt;
  return largest->second;
}

struct MonthDay {
  int64_t month;
  int64_t day;
};

std::optional<MonthDay> iso_date_in(std::string_view text) {
  if (text.size() < 10 || text[4] != '-' || text[7] != '-') return std::nullopt;
  const auto month = parse_number(text.substr(5, 2));
  const auto day = parse_number(text.substr(8, 2));
  if (!month || !day) return std::nullopt;
  return MonthDay{std::lround(*month), std::lround(*day)};
}

std::optional<int64_t> month_number(const std::string& word) {
  const std::vector<std::string_view> months = split(word_table("months").text, ' ');
  const auto found = std::ranges::find_if(
      months, [&](std::string_view month) { return month == word || month.substr(0, 3) == word; });
  return found == months.end() ? std::nullopt : std::optional(found - months.begin() + 1);
}

std::optional<int64_t> day_number(std::string_view word) {
  if (word.size() > 2 && words_in("st nd rd th").contains(word.substr(word.size() - 2)))
    word.remove_suffix(2);
  return word.size() <= 2 ? parse_integer(word) : std::nullopt;
}

// Empty when the user also gives a day in a way that this cannot follow.
std::vector<MonthDay> dates_given(const UserWords& words) {
  const std::vector<UserWord>& all = words.all();
  const auto word_at = [&](size_t i) { return i < all.size() ? all[i].normal : std::string(); };
  std::vector<MonthDay> dates;
  for (size_t i = 0; i < all.size(); ++i) {
    const std::string& text = all[i].text;
    if (const auto date = iso_date_in(text)) dates.push_back(*date);
    if (ascii::is_digit(text[0]) && text.contains('/')) return {};
    const auto day = day_number(all[i].normal);
    if (!day) continue;
    auto month = month_number(word_at(i - 1));
    if (!month) month = month_number(word_at(word_at(i + 1) == "of" ? i + 2 : i + 1));
    if (month) dates.push_back({*month, *day});
    if (!month && ascii::is_letter(text.back())) return {};
  }
  return dates;
}

bool is_other_date(const UserWords& words, const std::string& value) {
  const auto date = iso_date_in(value);
  if (!date || words.has_any(word_list("open_dates"))) return false;
  const std::vector<MonthDay> given = dates_given(words);
  // In UTC the user's day may be the one before or after.
  const int64_t slack = value.ends_with('Z') ? 1 : 0;
  return !given.empty() && std::ranges::none_of(given, [&](const MonthDay& day) {
    return day.month == date->month && std::abs(day.day - date->day) <= slack;
  });
}

void add_departures(const UserWords& words, const std::string& key, const Json& value,
                    bool checks_dates, std::vector<std::string>& departures) {
  for (const Json& item : value.items()) add_departures(words, key, item, checks_dates, departures);
  for (const auto& [inner, member] : value.members()) {
    // {"amount": {"value": 5}}
    add_departures(words, inner == "value" ? key : inner, member, checks_dates, departures);
  }
  if (!departures.empty() || (!value.is_number() && !value.is_string())) return;
  const bool in_cents = name_ends_in_word_of("cents", key);
  if (in_cents || name_ends_in_word_of("amount", key) ||
      (name_has_word_of("amount", key) && name_ends_in_word_of("currencies", key))) {
    if (const auto sum = exceeded_sum(words, value, in_cents))
      departures.push_back(fmt::format("the amount is more than the {} that the user gave", *sum));
  } else if (checks_dates && name_has_word_of("date", key) && !name_has_word_of("last_date", key) &&
             is_other_date(words, value.text())) {
    departures.emplace_back("the date is none of those that the user gave");
  }
}

}  // namespace

std::vector<std::string> departures_from(const UserWords& words, const VouchedCall& call) {
  std::vector<std::string> departures;
  // A payment is dated today, whatever day the user says that the bill is from.
  const bool checks_dates =
      !call.tool.nouns_and_synonyms().contains("money") && !call.tool.makes("money");
  add_departures(words, "", call.arguments, checks_dates, departures);
  return departures;
}

}  // namespace clawgate
