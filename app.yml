app:
  mode: advanced-chat
kind: app
version: 0.6.0
workflow:
  graph:
    edges:
    - source: start
      sourceHandle: source
      target: llm
    - source: llm
      sourceHandle: source
      target: answer
    nodes:
    - data:
        title: start
        type: start
        variables: []
      id: start
      position:
        x: 0
        y: 0
    - data:
        memory:
          window:
            enabled: false
            size: 10
        model:
          mode: chat
          name: gpt-4o
          provider: langgenius/openai/openai
        prompt_template:
        - role: system
          text: /no_think 简短。
        title: llm
        type: llm
      id: llm
      position:
        x: 0
        y: 0
    - data:
        answer: '{{#llm.text#}}'
        title: answer
        type: answer
      id: answer
      position:
        x: 0
        y: 0
