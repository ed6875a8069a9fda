use graph;
scope { include class a.*; }
