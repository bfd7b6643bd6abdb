iban:
  trigger: '[A-Za-z]{2}\d\d[ -]?[A-Za-z0-9]{4}[ -]?\w'
  # Each line holds the countries whose numbers have one length.
  pattern: |-
    (?i)\b(?:
    (?:NO)\d\d(?:[ -]?[A-Z0-9]){11}
    |(?:BE)\d\d(?:[ -]?[A-Z0-9]){12}
    |(?:DK|FI|FO|GL|NL|SD)\d\d(?:[ -]?[A-Z0-9]){14}
    |(?:MK|SI)\d\d(?:[ -]?[A-Z0-9]){15}
    |(?:AT|BA|EE|KZ|LT|LU|XK)\d\d(?:[ -]?[A-Z0-9]){16}
    |(?:CH|HR|LI|LV)\d\d(?:[ -]?[A-Z0-9]){17}
    |(?:BG|BH|CR|DE|GB|GE|IE|ME|RS|VA)\d\d(?:[ -]?[A-Z0-9]){18}
    |(?:AE|GI|IL|IQ|TL)\d\d(?:[ -]?[A-Z0-9]){19}
    |(?:AD|CZ|ES|MD|PK|RO|SA|SE|SK|TN|VG)\d\d(?:[ -]?[A-Z0-9]){20}
    |(?:LY|PT|ST)\d\d(?:[ -]?[A-Z0-9]){21}
    |(?:IS|TR)\d\d(?:[ -]?[A-Z0-9]){22}
    |(?:FR|GR|IT|MC|MR|SM)\d\d(?:[ -]?[A-Z0-9]){23}
    |(?:AL|AZ|BY|CY|DO|GT|HU|LB|PL|SV)\d\d(?:[ -]?[A-Z0-9]){24}
    |(?:BR|EG|PS|QA|UA)\d\d(?:[ -]?[A-Z0-9]){25}
    |(?:JO|KW|MU)\d\d(?:[ -]?[A-Z0-9]){26}
    |(?:MT|SC)\d\d(?:[ -]?[A-Z0-9]){27}
    |(?:LC)\d\d(?:[ -]?[A-Z0-9]){28}
    |(?:RU)\d\d(?:[ -]?[A-Z0-9]){29}
    )\b
  check: mod97
  finds:
    - DE89370400440532013000
    - 'to «GB82 WEST 1234 5698 7654 32» EUR 20'
    - 'fr14 2004 1010 0505 0001 3m02 606'
  ignores: [DE89370400440532013001, 'de89{h28}']
