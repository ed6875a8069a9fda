use metrics; // a comment
scope { include method "a b.C::<init>", a/b/*.get?; include thread pool-*; }
/* more */ window { during: call 5 of A.run }
event Monitor* { *: off; env_id: true }
