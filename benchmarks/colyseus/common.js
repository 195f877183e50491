export const CASE = JSON.parse(process.env.CASE);

/** Calls `step` 20 times a second, without drift. */
export function everyTick(step) {
  let due = performance.now();
  const run = () => {
    step();
    due += 50;
    setTimeout(run, Math.max(0, due - performance.now()));
  };
  run();
}

// The benchmark holds the other end, so this process never outlives it.
process.stdin.on('end', () => process.exit()).resume();
