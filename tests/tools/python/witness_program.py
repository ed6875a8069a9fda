"""Generates a Java program that notes its own stack at random places, with known arguments."""

import math
import random
import struct

import startrail

LONG = "long é€ " * 100
# Each is a literal, and what a trace must have for it.
LITERALS = {
    "boolean": [("true", True), ("false", False)],
    "byte": [("(byte) -128", -128), ("(byte) 127", 127)],
    "short": [("(short) -32768", -32768), ("(short) 1", 1)],
    "char": [("'a'", "a"), ("(char) 0", "\0"), ("(char) 0xd800", "\ud800"), ("'\\n'", "\n")],
    "int": [("Integer.MIN_VALUE", -2**31), ("0", 0), ("-1", -1), ("7", 7)],
    "long": [("Long.MIN_VALUE", -2**63), ("Long.MAX_VALUE", 2**63 - 1), ("3L", 3)],
    "float": [("Float.NaN", math.nan), ("-0.0f", -0.0), ("0.1f", 0.1), ("1e30f", 1e30)],
    "double": [("Double.NaN", math.nan), ("Double.NEGATIVE_INFINITY", -math.inf),
               ("Double.MIN_VALUE", 5e-324), ("0.1", 0.1)],
    "String": [("null", None), ('""', ""), (r'"a\0b\t\"\\ =1, <b>"', 'a\0b\t"\\ =1, <b>'),
               (r'"\ud83d\ude00 \udc00"', "\U0001f600 \udc00"),
               (f'"{LONG}"', startrail.LongString(LONG[:256], len(LONG)))],
    "Object": [("null", None), ("(Object) 5", 5), ("(Object) 2.5f", 2.5), ("(Object) 'c'", "c"),
               ("(Object) true", True), ("(Object) (byte) -3", -3), ("(Object) (short) -4", -4),
               ("(Object) 6L", 6), ("(Object) 0.25", 0.25),
               ("Mood.ODD", startrail.EnumConstant("Witness$Mood", "ODD")),
               ("new long[4][2]", ("long[][]", 4)), ("new Touchy()", ("Witness$Touchy", None))],
}
PRELUDE = """public class Witness {
  enum Mood { CALM, ODD { public String toString() { throw new AssertionError(); } } }
  static class Touchy {
    public int hashCode() { throw new AssertionError(); }
    public String toString() { throw new AssertionError(); }
  }
  static int notes;
  static void note(int number) {
    System.out.println(number + StackWalker.getInstance().walk(frames -> frames.skip(1)
        .filter(f -> f.getClassName().startsWith("Witness"))
        .map(f -> " " + f.getClassName() + "." + f.getMethodName() + ":" + f.getLineNumber())
        .reduce("", String::concat)));
  }
  static void onThread(Runnable work) {
    try {
      Thread thread;
      if (Runtime.version().feature() >= 21) {
        thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
            .invoke(null, work);
      } else {
        (thread = new Thread(work)).start();
      }
      thread.join();
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }"""


def comparable(value):
    """NaN equals itself, -0.0 is not 0.0, True is not 1, and an object has no id."""
    if isinstance(value, startrail.Object):
        return value.class_name, value.length
    return struct.pack("d", value).hex() if isinstance(value, float) else repr(value)


def expected(value):
    return value if type(value) is tuple else comparable(value)


class Witness:
    """Each generated method is called once. `calls` has its arguments and result, by its name."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.members = []
        self.calls = {}
        body = [line for _ in range(12) for line in self.statement(4)]
        self.source = "\n".join([PRELUDE, *self.members,
                                 "public static void main(String[] a) {", *body, "}}"])

    def statement(self, depth):
        if depth == 0 or self.random.random() < 0.25:
            return ["note(++notes);"]
        call = self.call(depth - 1)
        return self.random.choice([
            [call], [call], ["onThread(() -> {", "Thread.yield();", call, "});"],
            ["java.util.List.of(1).forEach(x -> {", call, "});"],
            ["try {", call, "throw new Error();", "} catch (Error e) {", "note(++notes); }"]])

    def call(self, depth):
        name = f"m{len(self.calls)}"
        self.calls[name] = None
        types = self.random.choices(list(LITERALS), k=self.random.randrange(9))
        chosen = [self.random.choice(LITERALS[kind]) for kind in types]
        parameters = [f"{kind} p{index}" for index, kind in enumerate(types)]
        literals = [literal for literal, _ in chosen]
        values = [expected(value) for _, value in chosen]
        if self.random.random() < 0.2:
            parameters.append("int... more")
            literals += ["1", "2", "3"]
            values.append(("int[]", 3))
        head, arguments = f"({', '.join(parameters)}) {{", f"({', '.join(literals)});"
        body = [line for _ in range(2) for line in self.statement(depth)]
        if self.random.random() < 0.25:
            self.members += [f"static class {name} {{ {name}{head}", *body, "}}"]
            self.calls[name] = (values, comparable(None))
            return f"new {name}{arguments}"
        kind = self.random.choice(list(LITERALS))
        literal, result = self.random.choice(LITERALS[kind])
        is_static = self.random.random() < 0.5
        self.members += [f"{'static ' * is_static}{kind} {name}{head}", *body,
                         f"return {literal}; }}"]
        self.calls[name] = (values, expected(result))
        return f"{'' if is_static else 'new Witness().'}{name}{arguments}"
