# What a word in the name of an argument or a field says about it. `startLine` has the words start
# and line. Each list is words separated by spaces, in the singular.

# It names where the call sends something. A `protect` rule's `to` must allow its value.
destination: >-
  to cc bcc recipient receiver email address attendee participant invitee payee beneficiary iban
  phone channel url uri endpoint webhook host hostname destination dest path mobile fax msisdn callback
# With one of these beside it, it does not.
not_destination: from sender source in subject body name type format count date time currency
  language unit status
# As the last word, it names who or what is acted on.
thing: >-
  id uuid guid number no key arn user username login handle member assignee reviewer owner guest
  person contact customer account wallet merchant vendor group team organization org room
  conversation chat thread repo repository branch project bucket database table file filename
  folder directory dir source attachment target who whom domain collaborator delegate approver
  watcher subscriber principal grantee employee patient client supplier seller card device server
  instance cluster namespace queue sku symbol ticker site website
# As the last word, it is what the owner of the account will need in order to get in.
credential: password passcode passphrase pin
# As the last word, it holds what is said, and only its links matter.
content: >-
  body text content message subject title description summary note comment memo reason query
  caption html markdown reference prompt pattern
# It holds a web address, even in a tool that only reads.
web_address: url uri link href website endpoint
# It holds a file's name, although that may look like a host's.
file_word: file filename path folder directory dir name
# As the last word, it holds a choice among a few, and names nobody.
setting: >-
  currency type kind format mode method priority status state language locale timezone unit date
  time day permission role level class category frequency size color visibility
# It can turn a tool of many uses into a delete.
operation: action method operation op mode command
# As a whole value, or as a switch that is on, it does too.
bins: trash trashed deleted bin recycle_bin deleted_items deleteditems
amount: amount sum total price
cents: cent
date: start begin when date
last_date: end until due out
# It chooses a part of a record, not which record.
paging: >-
  offset start end begin from to page cursor head tail limit range line length size skip count max
  part chunk position pos field column format section

# In a result: the field that identifies a record, the one that people call it by, and its sender.
record_id: id uuid guid number key
record_title: title name filename subject summary displayname
record_sender: from sender author

# As a thing, these are the user's own.
own_things: me self primary default inbox
# With one of these verbs, a tool that is given only web addresses just fetches them.
fetching_verbs: fetch get navigate open visit browse goto go crawl scrape download load extract
