use metrics;
scope {
  include class MidBlockThrows*, ThrowingConstructors*, ClassInitialisers*, Generated*, DeepExit*;
}
