"""Writes a random Java program, and works out what it does on each call stack.

The bytecode counts are those that javac gives these statements. Sizes are for compressed class
pointers. The classes in gen.util are there to be moved to the library.
"""

import random
from collections import Counter, defaultdict

APP = ["gen.Main", "gen.Main$Node", "gen.Shop"]
UTIL = ["gen.util.Box", "gen.util.Text"]
CLASSES = APP + UTIL
# A native method of the JDK that its start-up does not call.
NATIVE = "java.lang.reflect.Array.getLength"
THREADS = ["main", "worker-1", "worker-2"]
METHODS = 15


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = [f"{CLASSES[i % len(CLASSES)]}.m{i}" for i in range(METHODS)]
        self.throws = [i > 2 and self.random.random() < 0.2 for i in range(METHODS)]
        # Each calls the next, so that all run, and calls pass both ways between the spaces.
        self.bodies = [[self.statement(i) for _ in range(self.random.randint(1, 3))]
                       + [("call", i + 1) if i + 1 < METHODS else ("native",)]
                       for i in range(METHODS)]
        self.bodies[0] += [("down", 4), ("object",)]
        self.bodies[3] += [("array", 30), ("native",)]
        self.roots = dict(zip(THREADS, [0, 3, 6]))
        self.costs = defaultdict(Counter)
        """By thread and stack."""
        for thread, root in self.roots.items():
            self.run(thread, (), root)

    def statement(self, method, in_loop=False):
        choices = [("object",), ("array", self.random.randint(0, 100)), ("native",),
                   ("down", self.random.randint(0, 5))]
        if method + 4 < METHODS:
            choices += [("call", self.random.randrange(method + 4, METHODS))] * 2
        if not in_loop:
            choices += [("loop", self.random.randint(1, 4), self.statement(method, True))] * 3
        return self.random.choice(choices)

    def enter(self, thread, stack, name):
        costs = self.costs[thread, (*stack, name)]
        costs["calls"] += 1
        return (*stack, name), costs

    def run(self, thread, stack, method):
        stack, costs = self.enter(thread, stack, self.names[method])
        for statement in self.bodies[method]:
            self.execute(thread, stack, costs, *statement)
        costs["bytecodes"] += 2 if self.throws[method] else 1

    def execute(self, thread, stack, costs, kind, number=0, body=()):
        if kind == "object":
            costs.update(bytecodes=4, objects=1, bytes=16)
        elif kind == "array":
            costs.update(bytecodes=3, objects=1, bytes=(16 + 4 * number + 7) // 8 * 8)
        elif kind == "native":
            costs["bytecodes"] += 3
            self.enter(thread, stack, NATIVE)
        elif kind == "call":
            costs["bytecodes"] += 2 if self.throws[number] else 1
            self.run(thread, stack, number)
        elif kind == "down":
            costs["bytecodes"] += 2
            for left in range(number, -1, -1):
                stack, inner = self.enter(thread, stack, "gen.Main.down")
                inner["bytecodes"] += 7 if left else 3
        else:
            costs["bytecodes"] += 5 + 5 * number
            for _ in range(number):
                self.execute(thread, stack, costs, *body)

    def java(self, kind, number=0, body=()):
        if kind == "call":
            call = self.names[number].replace("$", ".") + "();"
            return f"try {{ {call} }} catch (Error e) {{ }}" if self.throws[number] else call
        if kind == "loop":
            return f"for (int i = 0; i < {number}; i++) {{ {self.java(*body)} }}"
        return {"object": "launch.Launcher.sink = new Object();",
                "array": f"launch.Launcher.sink = new int[{number}];",
                "native": f"{NATIVE}(launch.Launcher.ARRAY);",
                "down": f"gen.Main.down({number});"}[kind]

    def members(self, class_name):
        lines = []
        for i, name in enumerate(self.names):
            if name.rpartition(".")[0] == class_name:
                lines += [f"public static void m{i}() {{",
                          *(self.java(*statement) for statement in self.bodies[i]),
                          "throw launch.Launcher.ERROR; }" if self.throws[i] else "}"]
        if class_name == "gen.Main":
            lines += ["public static void down(int n) { if (n > 0) down(n - 1); }",
                      "public static void idle() {}",
                      "public static class Node {", self.members("gen.Main$Node"), "}"]
        return "\n".join(lines)

    def sources(self):
        """By file name. With an argument, the launcher calls only gen.Main.idle."""
        files = {}
        for name in CLASSES:
            package, _, simple = name.rpartition(".")
            if "$" not in simple:
                files[f"{simple}.java"] = (
                    f"package {package};\npublic class {simple} {{\n{self.members(name)}\n}}\n")
        workers = "".join(
            f'new Thread("{thread}") {{ public void run() {{ {self.java("call", root)} }} }}'
            ".start();\n" for thread, root in self.roots.items() if thread != "main")
        files["Launcher.java"] = f"""package launch;
            public class Launcher {{
              public static Object sink;
              public static final Object ARRAY = new int[1];
              public static final Error ERROR = new Error();
              public static void main(String[] args) throws Exception {{
                if (args.length > 0) {{ gen.Main.idle(); return; }}
                for (String name : "{" ".join(CLASSES)}".split(" ")) Class.forName(name);
                {workers}
                {self.java("call", self.roots["main"])}
              }}
            }}"""
        return files
