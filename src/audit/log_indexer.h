// Copies the log into the store, with its words and its counts, off the path of any action. Several
// processes may do so at once; each line is taken once.
#pragma once

#include <string>

#include "audit/log_reader.h"
#include "store/database.h"

namespace clawgate {

class LogIndexer {
 public:
  explicit LogIndexer(Database& database);

  // Takes a batch of new lines. False once there are no more.
  bool index_more();

  // Empties the index, which its indexers then build again.
  static void clear(Database& database);

 private:
  // The last line taken. The time tells a log that was begun anew from one that was read before.
  struct Cursor {
    bool operator==(const Cursor&) const = default;
    bool has_passed(const Cursor& line) const { return line.seq <= seq && line.stamp <= stamp; }

    int64_t seq = 0;
    std::string stamp;
  };

  static Cursor position_of(std::string_view line);
  Cursor stored_cursor();

  Database& database_;
  // Tells this state folder's log from those of other replicas.
  std::string chain_;
  LogReader reader_;
  // If the stored cursor is behind this, a batch was lost or the index cleared.
  Cursor read_up_to_;
};

}  // namespace clawgate
