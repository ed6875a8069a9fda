# The spec of run.trail.
use all;
default { time: yes; }
event ObjectAlloc        { obj_id: no; }
event CompiledMethodLoad { recorded: no; }
event MonitorEnter       { counted: yes; }
event ArrayAccess        { period: 2; }

scope {
  include class Profiled*;
  exclude method *.<clinit>;
  exclude thread "Reference Handler";
}

window   { start: call 1 of Profiled.main; stop: 1h; }
heapdump { method Profiled.unused; }
