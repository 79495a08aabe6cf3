language: en
skip_words: [please]
expansion_rules: {the: "[the|my]"}
lists:
  name: {values: [&lamp {in: "lamp[s]", out: Lamp, context: {domain: light}}, *lamp, fan]}
  level: {range: {from: 0, to: 100, step: 5, fractions: halves, multiplier: -1}}
  item: {wildcard: true}
intents:
  Set:
    data:
      - sentences: ["(set <the> {name};to {level}[ ]%)", "add {item} {1..5,2:count}"]
        requires_context: {domain: light, area: {slot: true}}
        slots: {on: true}
