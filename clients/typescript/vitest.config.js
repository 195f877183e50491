// The timeouts are long, for a busy machine. The tests mostly wait, so they can have more workers than cores.
export default {
  test: {
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 10 } },
    maxWorkers: 3,
    restoreMocks: true,
  },
};
