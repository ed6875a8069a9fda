// Writes Java programs whose phases are known. Each phase is a loop over methods of its own, which
// may share helpers with the others, take turns at random or in long runs, or repeat an earlier phase.

function randomFrom(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return (least, most) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return least + Math.floor((state / 2 ** 32) * (most - least + 1));
  };
}

/** Gives the source, and for each phase how often it calls each of its own methods. */
export function phaseProgram(seed) {
  const random = randomFrom(seed);
  const name = `Phased${seed}`;
  const shared = Array.from({ length: random(0, 3) }, (_, helper) => `for (int k = 0; k < ${random(1, 4)}; k++) helper${helper}();`).join(" ");
  const phases = [];
  for (let number = 0, count = random(2, 7); number < count; number++) {
    const earlier = phases.slice(0, -1).filter(({ methods }) => methods !== phases.at(-1).methods);
    const like = earlier.length > 0 && random(0, 3) === 0 ? earlier[random(0, earlier.length - 1)] : {
      methods: Array.from({ length: random(1, 6) }, (_, method) => `own${number}x${method}`),
      kind: ["in turn", "at random", "in runs", "rarely"][random(0, 3)],
    };
    phases.push({ ...like, turns: random(12_000, 60_000) });
  }
  const choosers = {
    "in turn": ["i", (i) => i],
    "at random": ["(i * i * 31 + i) >>> 7", (i) => (Math.imul(Math.imul(i, i), 31) + i) >>> 7],
    "in runs": ["i / 60", (i) => Math.floor(i / 60)],
    rarely: ["i % 700 == 350 ? i / 700 : 0", (i) => (i % 700 === 350 ? Math.floor(i / 700) : 0)],
  };
  const loops = phases.map(({ methods, kind, turns }) => `for (int i = 0; i < ${turns}; i++) { ${shared}
    switch ((${choosers[kind][0]}) % ${methods.length}) { ${methods.map((method, at) => `case ${at}: ${method}(); break;`).join(" ")} } }`);
  const names = new Set(["helper0", "helper1", "helper2", ...phases.flatMap(({ methods }) => methods)]);
  const bodies = [...names].map((method) => `static void ${method}() { ${"sum += 3; ".repeat(random(1, 8))}}`);
  const calls = phases.map(({ methods, kind, turns }) => {
    const counts = {};
    for (let i = 0; i < turns; i++) {
      const method = `${name}.${methods[choosers[kind][1](i) % methods.length]}`;
      counts[method] = (counts[method] ?? 0) + 1;
    }
    return counts;
  });
  return { name, calls, source: `public class ${name} { static int sum; ${bodies.join("\n")}\npublic static void main(String[] args) { ${loops.join("\n")} } }` };
}
