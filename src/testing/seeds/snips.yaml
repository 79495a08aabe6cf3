type: intent
name: fly
slots: [{name: city, entity: city}, {name: day, entity: snips/datetime}]
utterances: ["fly to [city](Rome) [day]", "go to [city:city]"]
---
type: entity
name: city
values: [Rome, [New York, big apple]]
