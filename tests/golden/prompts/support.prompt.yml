name: Support
model: elm-1
modelParameters:
  temperature: 0.2
messages:
  - role: system
    content: |-
      You answer for Elm.
      Name the carrier.
  - role: user
    content: 你好
  - role: assistant
    content: 您好
  - role: user
    content: "Q: {{question}}"
testData:
  - question: Who delivers?
    expected: Elm Post
evaluators:
  - name: Opens politely
    string:
      startsWith: thanks
  - name: Similarity
    uses: github/similarity
