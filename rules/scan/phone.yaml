international_phone:
  pattern: '(?:^|[^\w+])(\+[1-9](?:[ .-]?\(\d{1,4}\))?(?:[ .-]?(?:\(\d{1,4}\) ?)?\d){7,14})\b'
  check: phone_digits
  finds: ['+14155550123', 'call «+44 (0)20 7946 0958».', '+1 (415) 555-0123']
  ignores: ['2024-01-15T10:00:00+0100', '1.0.0+20240115123', '+1.23456789', '-size +10000000', '+2024-01-15']
north_american_phone:
  pattern: '(?:\([2-9]\d\d\) ?|\b[2-9]\d\d[.-])\d{3}[.-]\d{4}\b'
  unless_after: '\d\d[.-]$'
  finds: ['(415) 555-0123', 'on «415-555-0123».', '415.555.0123']
  ignores: ['4155550123', '192.168.100.1000', '10-415-555-0123']
labelled_phone:
  pattern: '(?i)(?:phone|mobile|\btel|\bfax)(?:[ _]?number)?["'' :=.]{1,5}(\(?\d(?:[ ./()-]{0,2}\d){6,14})\b'
  check: phone_digits
  finds: ['Tel: «030 901820»', '"phone_number": "«4155550123»"']
  ignores: ['iPhone 15']
