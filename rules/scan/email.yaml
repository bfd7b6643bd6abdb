email:
  trigger: '[\w+\x80-\xff-]@(?:[A-Za-z0-9\x80-\xff-]+\.)+[A-Za-z]{2}'
  pattern: '(?:\w|[\xc3-\xdf][\x80-\xbf])(?:[\w.+''-]|[\xc3-\xdf][\x80-\xbf])*@(?:(?:[A-Za-z0-9-]|[\xc3-\xdf][\x80-\xbf])+\.)+[A-Za-z]{2,}'
  check: mailbox
  finds: ['Ann <«ann.lee+bills@mail.example.co.uk»>.', "'«josé.o'neil@example.com»'"]
  ignores: [left-pad@1.3.0, logo@2x.png, 'git@example.com:a/b.git', '@example.com']
