# The monsters of monsters.yaml, with what this game adds to them.
cave_slime:
  extends: slime
  components:
    Look: {kind: slime, name: Slime}
  exp: 25
  aggro_radius: 140
  leash_radius: 280
  patrol_radius: 60

dragon:
  extends: boss_dragon
  components:
    Look: {kind: dragon, name: Cinder the dragon}
  exp: 1000
  aggro_radius: 135
  leash_radius: 350
  patrol_radius: 40

merchant:
  extends: npc_merchant
  components:
    Look: {kind: merchant, name: Mabel the merchant}
  shop_id: camp

hero:
  type: player
  components: [Hero, Player, Attributes, Movement, Combat, Cooldowns, StatusEffectList, SlotInventory, KeepCorpse]
  max_hp: 120
  regen_rate: 1
  attack: 18
  defense: 2
  speed: 140
  attack_range: 60
  attack_cooldown: 0.5
  cooldowns: {nova: 8, potion: 3, respawn: 3}
  slot_count: 12
  starting_items: {gold: 5}
