# The gap is the seconds between two creeps.
- {creep: grunt, count: 8, gap: 1.2}
- {creep: runner, count: 12, gap: 0.6}
- {creep: brute, count: 6, gap: 2}
- {creep: runner, count: 25, gap: 0.3}
- {creep: ogre, count: 4, gap: 4}
