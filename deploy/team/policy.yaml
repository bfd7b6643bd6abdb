extends: strict
store: ${env:DATABASE_URL}
