use calls;
use lifetimes;
event MethodEntry { time: yes; }
event MethodExit { time: yes; }
event MethodEntry2 { method_id: yes; receiver_class: yes; }
scope { include class Generations*, Profiled*, ClassInitialisers*, Generated*; }
