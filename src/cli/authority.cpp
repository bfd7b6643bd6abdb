#include "base/files.h"
#include "base/text.h"
#include "cli/command.h"
#include "net/local_authority.h"

namespace clawgate {
namespace {

int print_authority(const Arguments& arguments) {
  or_throw(make_private_folder(arguments.state_folder()));
  print_raw(trim(LocalAuthority(arguments.state_folder()).certificate()));
  return 0;
}

}  // namespace

Commands authority_commands() {
  return {{"authority",
           "Print the certificate that the proxy's clients must trust",
           "clawgate authority > clawgate-ca.pem",
           {},
           print_authority}};
}

}  // namespace clawgate
