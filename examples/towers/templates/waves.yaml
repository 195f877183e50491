# The waves come in this order. Each is the template of its creeps.
wave_1: {type: wave, extends: grunt, components: {Wave: {count: 8, gap: 1.2}}}
wave_2: {type: wave, extends: runner, components: {Wave: {count: 12, gap: 0.6}}}
wave_3: {type: wave, extends: brute, components: {Wave: {count: 6, gap: 2}}}
wave_4: {type: wave, extends: runner, components: {Wave: {count: 25, gap: 0.3}}}
wave_5: {type: wave, extends: ogre, components: {Wave: {count: 4, gap: 4}}}
