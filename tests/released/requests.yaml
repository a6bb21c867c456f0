# Chat requests of many shapes. offered.yaml holds the key that each is recorded under.
plain: {messages: [&ask {role: user, content: 店在哪里？ 🙂}]}
system: {messages: [{role: system, content: " Be brief.\r\n"}, *ask]}
developer: {messages: [{role: developer, content: Be brief.}, *ask]}
name: {messages: [{role: user, name: li, content: Hi}]}
empty name: {messages: [{role: user, name: "", content: Hi}]}
unknown fields: {messages: [{role: assistant, content: Hi, reasoning_content: Hm, x: 1}, *ask]}
empty content: {messages: [{role: assistant, content: ""}, *ask]}
no parts: {messages: [{role: assistant, content: []}, *ask]}
one part: {messages: [{role: user, content: [{type: text, text: Hi}]}]}
many parts:
  messages:
    - role: user
      content:
        - {type: text, text: Hi, cache_control: {type: ephemeral}}
        - {type: image_url, image_url: {url: "data:image/png;base64,AAAA", detail: low}}
        - {type: input_audio, input_audio: {data: AAAA, format: wav}}
tools:
  messages: [*ask]
  tool_choice: auto
  tools: &tools
    - type: function
      function: {name: get_order, strict: true, parameters: {type: object, properties: {z: {}, a: {}}}}
tool results:
  tools: *tools
  messages:
    - *ask
    - role: assistant
      content: null
      tool_calls:
        - {id: a, type: function, function: {name: get_order, arguments: '{"z":  1, "a": "退"}'}}
        - {id: b, type: function, function: {name: get_order, arguments: "{broken"}, signature: s}
    - {role: tool, tool_call_id: a, content: shipped}
    - {role: tool, tool_call_id: b, name: get_order, content: [{type: text, text: lost}]}
odd tool calls:
  messages:
    - role: assistant
      tool_calls:
        - {id: a, function: {name: f, arguments: {a: 1}}}
        - {id: b, function: {name: f}}
        - {id: c, function: {name: f, arguments: "", x: 1}}
    - *ask
parameters: {messages: [*ask], temperature: 0, top_p: 1.0, max_tokens: 9, stop: [x], x: {y: null}}
streamed: {messages: [*ask], stream: true}
json object: {messages: [*ask], response_format: {type: json_object}}
sorted schema:
  messages: [*ask]
  response_format: {type: json_schema, json_schema: {name: s, schema: {properties: {a: {}, z: {}}}}}
unsorted schema:
  messages: [*ask]
  response_format: {type: json_schema, json_schema: {name: s, schema: {properties: {z: {}, a: {}}}}}
