#include "governor/task_type.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "governor/task_model.h"
#include "vouch/word_lists.h"

namespace clawgate {
namespace {

// People put the request before or after what they paste.
constexpr size_t kOpeningBytes = 700;
constexpr size_t kClosingBytes = 300;
// A clause has no context, and each one is another chance to be wrong.
constexpr double kLeastClauseConfidence = 0.85;

constexpr std::string_view kClauseBreaks[] = {" and ", " then ", " & ", " + ", ", ",
                                              ". ",    "; ",     "? ",  "! ",  "\n"};
// What follows is the text to sum up or to send, and no part of the request.
constexpr std::string_view kQuotationStarts[] = {": ",        ":\n",         ":\r",      "\n\n",
                                                 "\n\r",      "```",         " \"",      " saying ",
                                                 " and say ", " that says ", " and ask "};

struct Guess {
  bool is_sure(double least = kLeastConfidence) const { return confidence >= least; }

  std::string_view kind;
  double confidence;
};

Guess guess_kind(std::string_view text) {
  const LabelScores probabilities = label_probabilities(embedded_task_model(), text);
  const auto* best = std::max_element(probabilities.begin(), probabilities.end() - 1);
  return {kTaskLabels[static_cast<size_t>(best - probabilities.begin())], *best};
}

size_t first_of(std::string_view text, std::span<const std::string_view> marks) {
  size_t first = text.size();
  for (const std::string_view mark : marks) first = std::min(first, text.find(mark));
  return first;
}

std::string instruction_in(std::string_view request) {
  request = trim(without_bom(request));
  std::string text(request.substr(0, kOpeningBytes));
  request.remove_prefix(text.size());
  if (request.size() > kClosingBytes) text += '\n';
  text += request.substr(request.size() - std::min(request.size(), kClosingBytes));

  const size_t quotation = first_of(lowercase(text), kQuotationStarts);
  if (quotation == text.size()) return text;
  const Guess lead = guess_kind(text.substr(0, quotation));
  if (lead.is_sure() && (lead.kind == "summarisation" || lead.kind == "email"))
    text.resize(quotation);
  return text;
}

std::vector<Guess> sure_clauses(const std::string& instruction) {
  std::string lines = instruction;
  for (const std::string_view mark : kClauseBreaks) lines = replace_all(lines, mark, "\n");
  std::vector<Guess> guesses;
  if (lines == instruction && !lines.contains('\n')) return guesses;
  for (const std::string_view clause : split(lines, '\n')) {
    // One word is more often the end of a list than a request.
    if (!trim(clause).contains(' ')) continue;
    if (const Guess guess = guess_kind(clause); guess.is_sure(kLeastClauseConfidence))
      guesses.push_back(guess);
  }
  return guesses;
}

// In the singular and in lower case, each between spaces.
std::string plain_words(std::string_view text) {
  std::string spaced = lowercase(text);
  std::ranges::replace_if(
      spaced, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; }, ' ');
  std::string words = " ";
  for (const std::string_view word : split(spaced, ' ')) {
    if (!word.empty()) words += singular(word) + " ";
  }
  return words;
}

std::vector<Guess> kinds_named(const GovernorSettings& settings, std::string_view instruction) {
  std::vector<Guess> guesses;
  for (const auto& [name, type] : settings.types) {
    if (type.words.empty()) continue;
    const std::string said = plain_words(instruction);
    const auto is_said = [&](const std::string& phrase) {
      return said.contains(plain_words(phrase));
    };
    if (std::ranges::any_of(type.words, is_said)) guesses.push_back({name, 1});
  }
  return guesses;
}

TaskType type_of_guesses(const std::vector<Guess>& guesses) {
  TaskType type{.kinds = {}, .confidence = guesses.front().confidence};
  for (const Guess& guess : guesses) {
    if (std::ranges::count(type.kinds, guess.kind) == 0) type.kinds.emplace_back(guess.kind);
  }
  return type;
}

}  // namespace

TaskType classify_task(const GovernorSettings& settings, std::string_view request) {
  const std::string instruction = instruction_in(request);
  std::vector<Guess> guesses = kinds_named(settings, instruction);
  const Guess whole = guess_kind(instruction);
  if (whole.is_sure()) guesses.push_back(whole);
  for (const Guess& clause : sure_clauses(instruction)) guesses.push_back(clause);
  return guesses.empty() ? TaskType{.confidence = whole.confidence} : type_of_guesses(guesses);
}

std::string task_type_question(const GovernorSettings& settings) {
  std::string question =
      "Say what kinds of work the user's request asks for. Do not carry it out. The kinds are:\n";
  for (const auto& [name, type] : settings.types)
    question += fmt::format("- {}: {}\n", name, type.description);
  return question +
         R"(Answer only with JSON: {"types": [the kinds, the main one first], "confidence": 0 to 1})";
}

Result<TaskType> task_type_from_answer(const GovernorSettings& settings, std::string_view answer) {
  // Models like to put a code fence or a sentence around it.
  answer.remove_prefix(std::min(answer.find('{'), answer.size()));
  const Json json =
      Json::parse(std::string(answer.substr(0, answer.rfind('}') + 1))).value_or(Json());
  const double confidence = json["confidence"].number().value_or(-1);
  if (json["types"].items().empty() || confidence < 0 || confidence > 1)
    return fail("its answer has no `types` and `confidence`");
  std::vector<Guess> guesses;
  for (const Json& name : json["types"].items()) {
    const auto type = settings.types.find(lowercase(name.text()));
    if (type == settings.types.end()) return fail("its answer names a type that does not exist");
    if (type->first != kUnknownTask) guesses.push_back({type->first, confidence});
  }
  if (guesses.empty()) return TaskType{};
  return guesses[0].is_sure() ? type_of_guesses(guesses) : TaskType{.confidence = confidence};
}

}  // namespace clawgate
