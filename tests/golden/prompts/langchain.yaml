_type: few_shot
input_variables: [question]
prefix: "You answer for Elm.\nName the\
  \ carrier."
example_prompt:
  _type: prompt
  input_variables: [q, a]
  template: "Q: {q}\nA: {a}"
examples:
  - {q: 你好, a: 您好}
suffix: 'Q: {question}'
