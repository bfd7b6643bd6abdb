ssn:
  pattern: '\b\d{3}-\d\d-\d{4}\b'
  check: issued_ssn
  unless_after: '\d-$'
  finds: ['123-45-6789', 'SSN:«078-05-1120».']
  ignores: ['000-12-3456', '666-12-3456', '123-00-4567', '123-45-0000', '2024-01-15', '1-123-45-6789']
labelled_ssn:
  pattern: '(?i)(?:\bssn|social[ _]security(?:[ _](?:number|no))?)(?: is)?["'' :=#.]{1,5}(\d{3} ?\d\d ?\d{4})\b'
  check: issued_ssn
  finds: ['"ssn": «123456789»', 'Social Security number is «123 45 6789»']
  ignores: ['order 123456789']
