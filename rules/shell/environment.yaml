# Variables of the shell's environment, as globs in lower case. Examples: programs/shells.yaml.

secrets: ["*token", "*_token_*", "*secret*", "*password*", "*passwd*", "*_pass", "*api_key*",
          "*apikey*", "*access_key*", "*private_key*", "*_key", "*credentials", "*_pat"]

# `env | grep WORD` shows no secret unless WORD is like these.
secret_searches: ["*tok*", "*sec*", "*pass*", "*key*", "*cred*", "*api*", "*auth*", "*aws*",
                  "*azure*", "*google*", git, "*github*", gh*, "*openai*", "*anthropic*", "*npm*",
                  "*stripe*", "*slack*", "*database*", "*url*", "*access*", sk*, "?_", "_?"]

# Programs run the value, so it is classified as a command.
commands: [pager, "*_pager", manpager, editor, visual, "*_editor", browser, prompt_command,
           git_ssh, git_ssh_command, git_external_diff, git_proxy_command, "*_askpass", rsync_rsh,
           cc, cxx, rustc_wrapper, rustc, shell]

harmless: [git_config_nosystem, ld_debug]

# Setting one of these is an action of that type.
settings:
  guard_tampering: [clawgate_*]
  project_run: [path, pythonpath, node_path, ld_library_path, perl5lib, rubylib, classpath]
  unknown: [ld_*, dyld_*, bash_env, env, bash_func_*, bash_aliases, bash_cmds, shellopts, bashopts,
            ps0, ps1, ps2, ps4, cdpath, globignore, zdotdir, lessopen, lessclose, pythonstartup,
            pythoninspect, perl5opt, perl5db, rubyopt, java_tool_options, _java_options,
            git_config*, git_dir, git_work_tree, git_exec_path, git_template_dir, git_trace*,
            tar_options, zipopt, makeflags, makefiles, ripgrep_config_path, gconv_path, "*_proxy",
            pip_*index_url, pip_find_links, uv_*index*, npm_config_registry, npm_config_script_shell,
            yarn_registry, goproxy, gh_host, docker_host, aws_endpoint_url*, "*_base_url"]

# `source` of these, outside the project, only puts a toolchain on the PATH.
set_up_scripts: ["*/bin/activate", "*/etc/profile.d/*.sh", "*/.cargo/env", "*/.nvm/nvm.sh",
                 "*/.sdkman/bin/sdkman-init.sh", "*/.bashrc", "*/.zshrc", "*/.profile",
                 "*/.bash_profile", /etc/profile, /etc/os-release]
