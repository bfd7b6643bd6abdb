# Database clients. The words of SQL are in ../sql.yaml.

psql|pgcli:
  language: sql
  flags:
    -c|--command: code
    -f|--file: code_file
    -l|--list: database_read
    -o|--output|-L|--log-file: {value: write, values: {"[!/.a-zA-Z]*": unknown}}
    -h|--host: url
    -d|-U|-p|-F|-P: text
    -v|--set|--variable: {value: text, type: database}
mysql|mariadb|mycli:
  language: sql
  flags:
    -e|--execute|--init-command: code
    -h|--host: url
    -u|-P|-D|-S: text
    -p: {attached: text}
    --pager: shell
    --tee: write
sqlite3|sqlite|duckdb:
  language: sql
  style: go
  operands: read code
  flags: {-c: code, -cmd|-init|-A: {value: text, type: database}, -separator|-nullvalue: text}
clickhouse-client|sqlcmd|cqlsh|snowsql: {language: sql, flags: {-q|-Q|--query|-e: code}}
pg_dump|pg_dumpall|mysqldump|mongodump|mongoexport|pg_isready:
  {type: database_read, flags: {-h|--host: {values: {localhost|127.0.0.1|/*: usual, "*": network_outbound}}, -f|--file|--result-file|-o|--out: write}}
createdb|dropdb|createuser|dropuser|pg_restore|pg_ctl|mysqladmin|mongo|mongosh|mongorestore|mongoimport|flyway|liquibase:
  database
redis-cli|valkey-cli: {type: database, flags: {-h|-p|-n|-u|-a: text, --raw: switch}}
redis-cli|valkey-cli ping|PING|get|GET|keys|KEYS|scan|SCAN|info|INFO|ttl|TTL|type|TYPE|exists|EXISTS|hgetall|HGETALL|lrange|LRANGE|dbsize|DBSIZE:
  database_read

examples:
  database_read:
    - psql -d app -c "SELECT * FROM logs WHERE text = 'drop table a'"
    - psql -c '\dt'
    - sqlite3 app.db .schema 'pragma table_info(a)'
    - echo 'show tables' | mysql
    - redis-cli GET a
  database:
    - psql -c 'select 1; DROP TABLE a'
    - psql -c 'with d as (delete from a returning *) select * from d'
    - psql -f migrate.sql
    - mysql -e 'select 1 /*!; drop table a */'
    - mysql app < dump.sql
    - redis-cli flushall
  database+unknown: [sqlite3 a.db '.shell id', psql -c '\! id']
