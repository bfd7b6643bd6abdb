#include "shell/patch.h"

#include "base/text.h"

namespace clawgate::shell {
namespace {

constexpr std::pair<std::string_view, Access> kPatchHeaders[] = {{"add file:", Access::write},
                                                                 {"update file:", Access::write},
                                                                 {"move to:", Access::write},
                                                                 {"delete file:", Access::remove}};

}  // namespace

std::vector<std::pair<Access, std::string>> files_in_patch(std::string_view patch) {
  std::vector<std::pair<Access, std::string>> files;
  for (std::string_view line : split(patch, '\n')) {
    if (!trim(line).starts_with("***")) continue;
    line = trim(trim(line).substr(3));
    for (const auto& [header, access] : kPatchHeaders) {
      if (equal_ignoring_case(line.substr(0, header.size()), header))
        files.emplace_back(access, trim(line.substr(header.size())));
    }
  }
  return files;
}

}  // namespace clawgate::shell
