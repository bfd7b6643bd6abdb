# What a word in an argument's name says about it. `startLine` has the words start and line.

# It names where the call sends something. A `protect` rule's `to` must allow its value.
destination: [to, cc, bcc, recipient, recipients, receiver, email, emails, address, addresses,
  attendee, attendees, participant, participants, invitees, payee, iban, phone, channel, channels,
  url, urls, uri, endpoint, webhook, host, hostname, destination, dest, path]

# With one of these beside it, it does not.
not_destination: [from, sender, source, in, subject, body, name, type, format, count]

# It chooses a part of a record, not which record.
paging: [offset, start, end, begin, from, to, page, cursor, head, tail, limit, range, line, lines,
  length, size, skip, count, max, part, chunk, position, pos, fields, field, columns, format, section]
