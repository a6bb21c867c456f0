- role: system
  content: >-
    You answer
    for Elm.

    Name the carrier.
- user: 你好
- assistant: 您好
- role: user
  content: "Q: {question}"
