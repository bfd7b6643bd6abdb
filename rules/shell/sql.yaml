# Words of SQL, as globs in lower case. Examples: programs/databases.yaml and tests/shell/code_test.cpp.

# A statement reads when it starts with one of these and has none of `changes`.
reads: [select, with, show, explain, describe, desc, values, table, pragma, use, begin, commit,
        rollback, "(", .schema, .tables, .indexes, .indices, .databases, .dump, .headers, .header,
        .mode, .width, .quit, .exit, '\d*', '\l', '\list', '\x', '\q', '\c', '\timing', '\conninfo']
changes: [insert, update, delete, merge, drop, truncate, alter, create, grant, revoke, into, call,
          exec, execute]
changing_functions: [setval, nextval, set_config, pg_terminate_backend, pg_cancel_backend, pg_drop_*,
                     pg_create_*, pg_reload_conf, pg_promote, lo_unlink, query_to_xml, drop_*, delete_*, truncate_*, purge_*]
reading_pragmas: ["table_*", "index_*", "*_list", "*_check", "*_count", user_version, compile_options]
reaches_out: [outfile, dumpfile, load_file, load_extension, readfile, writefile, pg_read_*, pg_ls_dir,
              read_text, read_blob, pg_shadow, pg_authid, lo_import, lo_export, dblink*, xp_cmdshell]

# For text that may be prose: it must start with an opener and have a statement of one of these
# shapes, in which `_` is any name or quoted text that is not among the shape words.
openers: [select, with, begin, start, set, use, explain, insert, update, delete, merge, replace,
          drop, truncate, alter, create, grant, revoke, show, describe, pragma, call, do, copy, exec,
          execute, vacuum, attach, rename, load, commit, rollback, declare, prepare, lock, reindex,
          refresh, values, table, upsert, comment, kill, shutdown]
shape_words: [select, with, insert, update, delete, merge, replace, drop, truncate, alter, create,
              grant, revoke, into, from, set, where, using, returning, values, table, database,
              schema, index, view, user, role, if, exists, cascade, "on", to, as, add, rename]
changing_shapes: [
  "delete from ?", "*delete from _ where *", "*delete from _ _ where *", "*delete from _ using *",
  "*delete from _ returning *", "*( delete from _ )*", "with * delete from _", "delete from user*",
  "*update _ set _ = *", "*update _ _ set _ = *", "*update user set _ = *",
  "*insert into _ values*", "*insert into _ ( *", "*insert into _ select *", "*insert into _ set *",
  "replace into _ *(*", "merge into _ *using *", "truncate _", "truncate table _", "truncate *_ cascade",
  "drop table _", "drop database _", "drop schema _", "drop index _", "drop view _", "drop user _",
  "drop role _", "drop table user", "drop * if exists *", "drop * cascade", "drop table _ , *",
  "alter table _ *", "alter user _ *", "alter role _ *", "alter database _ *", "create table _ ( *",
  "create table _ as *", "create table if _ exists *", "create index _ on _ ( *",
  "create database _", "grant * on * to _", "revoke * on * from _"]
