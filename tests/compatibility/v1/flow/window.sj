use metrics;
event InstructionStart { is_true: yes; key: yes; chosen_pair_index: yes; }
scope {
  include class StackOverflowRecovery*, Switches*, Profiled*, Rounds*;
  exclude thread stack-256;
}
window { start: call 100 of StackOverflowRecovery.withFinally; stop: call 40000 of Rounds.onWorker; }
