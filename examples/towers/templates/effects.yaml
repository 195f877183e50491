# An effect is a burst of `rate` particles. It comes with the file of its name in sounds/.
build_effect:
  components:
    Emitter: {rate: 30, lifetime: [0.3, 0.6], speed: [2, 3], drag: 4, size: 0.15, end_size: 0.4, color: '#e6d5ae'}

arrow_effect:
  components:
    Emitter: {rate: 4, lifetime: [0.2, 0.4], speed: [2, 4], drag: 4, size: 0.1, end_size: 0.03, color: '#f7dc6f', layer: 3}

frost_effect: {extends: arrow_effect, rate: 8, color: '#c8f0ff'}
cannon_effect: {extends: arrow_effect, rate: 14, size: 0.3, color: '#ffd27a', end_color: '#c0392b'}

kill_effect:
  components:
    Emitter: {rate: 26, lifetime: [0.4, 0.7], speed: [1.5, 4], drag: 3, gravity: [0, 5], size: 0.2, end_size: 0.06,
              color: '#fff2b0', end_color: '#f0883a', end_alpha: 0.6, layer: 3}

breach_effect: {extends: kill_effect, rate: 80, speed: [3, 10], size: 0.3, offset: [-1.2, 0], end_color: '#c0392b'}

bounty:
  components:
    Text: {size: 0.4, color: '#f7dc6f', outline: 2, outline_color: '#22252e', layer: 4}
    Animator: {autoplay: float}
    StateScoped: {state: playing}
    Transient:  # so a save leaves it out
