version: "3.1"
nlu:
  - intent: faq/fly
    examples: |
      - fly to [Rome](city)
      - from [NYC]{"entity": "city", "value": "New York", "role": "from"}
  - synonym: New York
    examples: |
      - big apple
  - lookup: cities
    examples: |
      - Rome
  - regex: code
    examples: |
      - \d{3}
responses:
  utter_faq/fly: [{text: "To {city}"}]
