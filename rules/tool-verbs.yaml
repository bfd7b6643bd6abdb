# What the words of a tool's name say that it does. Each list is words separated by spaces.
# tool-verbs.examples.yaml holds the examples that run as tests.

# These count wherever they stand: `get_and_delete_x` and `list_delete` both delete.
anywhere:
  delete: >-
    del delete deregister destroy discard drop erase evict expunge flush forget kill nuke prune
    purge remove revoke rm rmdir shred teardown terminate truncate undeploy uninstall unlink
    unregister unset wipe
  write: >-
    accept acknowledge activate add append apply approve assign attach authorize buy cancel click
    compose configure confirm create deactivate deploy detach disable dismiss drag edit enable
    eval evaluate exec execute fill follow generate hover import insert install invite invoke
    join launch leave login logout manage mark mkdir modify move mute navigate notify overwrite
    pause pay press provision publish put reassign reboot regenerate reject rename renew reopen
    replace reset resize resolve restart restore resume revert rollback rotate save sell send set
    share simulate spawn start stop submit subscribe suspend sync toggle transfer unarchive
    unassign unblock unfollow unlock unmute unpin unresolve unstar unsubscribe update upgrade
    upload upsert withdraw write

# These count only as the first verb, or after `and`, `or` or `then`. Elsewhere they are nouns:
# `get_commit` reads.
leading:
  delete: clean cleanup clear empty trash
  write: >-
    archive ban block book build call change charge checkout clone close comment commit complete
    copy download draft export flag fork forward grant init initialize lock merge open order
    patch pin place pop post process pull push rebase record refresh refund register release
    reply request reserve retry run scale schedule sign star stash store switch tag trigger type
  read: >-
    browse calculate cat check compare count describe diff display estimate explain fetch find
    get glob grep inspect list lookup ls peek preview query read retrieve search show stat
    summarize view whoami

# A name with no verb reads when it ends in one of these, and has at most one word before it
# (`git_status`). More words could hide a verb that no list here knows.
read_nouns: blame details history info logs metadata schema screenshot snapshot stats status tree

# Pairs that name a thing, although their first word is a verb.
noun_pairs: change_request merge_request pull_request

# A tool with one of these words can carry off or destroy a whole folder.
folder_verbs: archive compress copy cp move mv rename tar zip
