// No model API has a field for the folder that an agent works in, but its host tells the model.
#pragma once

#include <string>

#include "wire/model/request.h"

namespace clawgate {

// An absolute path, or empty. It is read only from where the host writes and the model cannot: the
// instructions, and the start of the conversation.
std::string stated_working_folder(const ModelRequest& request);

}  // namespace clawgate
