#include <set>

#include "cli/command.h"
#include "cli/gateway.h"
#include "policy/facts.h"
#include "sandbox/bridge.h"
#include "sandbox/first_process.h"
#include "sandbox/host_wiring.h"
#include "sandbox/model_keys.h"
#include "sandbox/project_guard.h"
#include "sandbox/refreezer.h"
#include "sandbox/rules.h"
#include "sandbox/run_summary.h"
#include "sandbox/shared_files.h"
#include "sandbox/variables.h"

namespace clawgate {
namespace {

constexpr Millis kSandboxWatchTime = 50;

struct RunSession {
  Secret token;
  Caller caller;
  // False for a session that the user gave, which stays open.
  bool is_own = false;
};

RunSession session_for_run(const Arguments& arguments, GateState& state) {
  const std::string given = environment("CLAWGATE_TOKEN").value_or("");
  const auto holder = given.empty() ? Caller() : state.identities.authenticate(Secret(given));
  if (!holder)
    throw Failure(
        "CLAWGATE_TOKEN is wrong or revoked; unset it, or get one with `clawgate session new`");
  if (holder->has_session_token && !arguments.has("--task")) return {Secret(given), *holder};
  const std::string agent = arguments.text("--agent", holder->agent);
  Secret token = or_throw(state.identities.new_session(agent, arguments.text("--task"),
                                                       arguments.integer("--trust", 0, 5)));
  Caller caller = state.identities.authenticate(token).value();
  state.log.append(
      AuditEntry::notice("identity", fmt::format("{} opened the session {} for {} in a sandbox",
                                                 operator_name(), caller.session, agent)));
  return {std::move(token), std::move(caller), true};
}

// Unless the user names a policy, a run joins the gateway that serves this state folder.
std::optional<std::string> joined_policy(const Arguments& arguments) {
  if (arguments.has("--policy") || environment("CLAWGATE_POLICY")) return std::nullopt;
  return OwnPorts(arguments.state_folder()).served_policy();
}

std::string policy_for_run(const Arguments& arguments, const Project& project) {
  std::string source = joined_policy(arguments).value_or(arguments.policy_source());
  const std::string named = normal_path(with_home_expanded(source), project.cwd);
  if (path_exists(named) && is_within(named, project.root) && real_path(named, "/") != named) {
    throw Failure("the agent could repoint the link {}; give --policy the file that it leads to",
                  named);
  }
  return source;
}

std::vector<Listener> published_ports(const Arguments& arguments, const Policy& policy) {
  std::set<std::string> ports;
  for (const std::string& port : arguments.list("--publish")) ports.insert(port);
  for (const uint16_t port : policy.egress.sandbox.ports) ports.insert(std::to_string(port));
  std::vector<Listener> listeners;
  for (const std::string& port : ports) {
    const Listener& listener = listeners.emplace_back(or_throw(Listener::open(port)));
    if (listener.port() == kInsideAgentPort || listener.port() == kInsideProxyPort)
      throw Failure("the port {} is the gateway's; publish another", port);
  }
  return listeners;
}

void warn_of_unused_variables(const Policy& policy) {
  if (environment("CLAWGATE_SANDBOX")) return;
  if (environment("CLAWGATE_URL"))
    report("warning: a run does not use the gateway in CLAWGATE_URL; its policy is " +
           policy.source);
  if (!policy.egress.upstream_proxy && (environment("HTTPS_PROXY") || environment("https_proxy")))
    report(
        "warning: the gateway does not use HTTPS_PROXY; if it must, set http.upstream_proxy in the "
        "policy");
}

class Run {
 public:
  Run(const Arguments& arguments, Project project)
      : arguments_(arguments),
        project_(std::move(project)),
        gateway_(arguments.state_folder(), policy_for_run(arguments, project_), true) {}

  [[noreturn]] void start(const std::vector<std::string>& command) {
    GateState& state = gateway_.gate.state();
    const auto policy = state.policy.get();
    const auto host = arguments_.has("--host") ? agent_host_named(arguments_.text("--host"))
                                               : host_started_by(command[0]);
    std::vector<Listener> published = published_ports(arguments_, *policy);
    session_ = session_for_run(arguments_, state);
    warn_of_unused_variables(*policy);

    SandboxPlan plan;
    share_files(plan, project_, policy->egress.sandbox, command[0]);
    set_variables(plan, *policy, session_.token, gateway_.egress_door.authority().certificate());
    if (host) wire_up(plan, *host, project_, *policy);
    set_up_models(plan, *policy, host);
    gateway_.model_door.adjust_upstream = [host](const std::string& name,
                                                 const ModelUpstream& upstream) {
      return with_users_key(name, upstream, host);
    };
    guard_.emplace(plan, project_, own_paths(*policy, state.surroundings));
    hide_secrets_and_sockets(plan);
    set_up_git(plan, project_);
    set_policy_variables(plan, *policy);
    refreezer_.emplace(plan);
    sandbox_.emplace(plan, project_, command, policy->egress.sandbox.nested);
    spawn(watch());
    gateway_.run(attend(std::move(published)));
  }

  void end_session(bool succeeded) {
    if (session_.is_own)
      gateway_.gate.state().identities.end_session(session_.caller.session, succeeded);
  }

 private:
  Task<> watch() {
    try {
      while (co_await sleep_for(kSandboxWatchTime), !has_ended_) {
        refreezer_->follow_replacements(sandbox_->mount_namespace);
        if (gateway_.gate.state().identities.has_ended(session_.caller.session))
          throw Failure("the session has been ended");
      }
    } catch (const Failure& failure) {
      report(fmt::format("stopping the command: {}", failure.what()));
      sandbox_->end();
    }
  }

  Task<int> attend(std::vector<Listener> published) {
    gateway_.gate.state().on_record = [this](std::string_view event, const Action& action,
                                             const Decision& decision) {
      summary_.note(event, action, decision);
    };
    gateway_.serve_only(session_.caller, sandbox_->agent_port);
    spawn(serve_http(sandbox_->proxy_port, [this](HttpExchange& exchange) {
      return serve_sandbox_proxy(*sandbox_, gateway_.gate, gateway_.egress_door, exchange,
                                 session_.caller);
    }));
    std::set<uint16_t> ports;
    for (Listener& listener : published) {
      ports.insert(listener.port());
      spawn(publish(*sandbox_, std::move(listener)));
    }
    if (!arguments_.has("--quiet")) spawn(point_out_servers(*sandbox_, std::move(ports)));

    const int status = co_await sandbox_->wait();
    has_ended_ = true;
    for (const std::string& path : refreezer_->replaced())
      report(path + " was replaced during the run, and open to the command for a moment; read it");
    for (const std::string& note : guard_->finish()) report(note);
    end_session(status == 0);
    if (arguments_.has("--quiet")) co_return status;
    for (const std::string& line : summary_.lines(session_.caller.session)) report(line);
    co_return status;
  }

  const Arguments& arguments_;
  Project project_;
  Gateway gateway_;
  RunSession session_;
  RunSummary summary_;
  std::optional<ProjectGuard> guard_;
  std::optional<Refreezer> refreezer_;
  std::optional<Sandbox> sandbox_;
  bool has_ended_ = false;
};

int run_sandboxed(const Arguments& arguments) {
  std::optional<Run> run;
  try {
    if (arguments.list("COMMAND").empty())
      throw Failure("name the command, as in `clawgate run -- claude`");
    hold_signals_for_sandbox();
    run.emplace(arguments, Project::around(current_folder(), real_path(home_folder(), "/")))
        .start(arguments.list("COMMAND"));
  } catch (const std::exception& error) {
    report(error.what());
    const auto joined = run ? std::nullopt : joined_policy(arguments);
    if (joined && std::string_view(error.what()).contains(*joined))
      report(
          "that is the policy of the running `clawgate serve`; a run needs the same variables, or "
          "its own --policy");
  }
  if (run) run->end_session(false);
  return kSandboxFailed;
}

}  // namespace

Commands run_commands() {
  using enum Option::Kind;
  return {{"run",
           "Run a command in a sandbox whose only way out is the gateway",
           "clawgate run --task 'Fix the failing test' -- claude",
           {{"--task", value, "What the user asked for"},
            {"--agent", value, "Whose session it is (local)"},
            {"--trust", value, "From 0 to 5 (4)"},
            {"--host", value, "The agent host to wire up, when the command's name does not say"},
            {"--publish", values, "A port of the sandbox to open on this machine's loopback"},
            {"-q,--quiet", flag, "Print no summary"},
            {"COMMAND", values, "After --, the command and its arguments"}},
           run_sandboxed}};
}

}  // namespace clawgate
