package java.lang;

/** A stand-in to compile the probes against: the real class, with the fields that the agent adds. */
public final class Class<T> {
  /** The class's id in the trace. Like the others, it is zero until native code fills it in. */
  int startrailId;
  int startrailTraits;
  Class<?> startrailElement;

  private Class() {}

  public native boolean isAssignableFrom(Class<?> type);

  public native boolean isInstance(Object object);
}
