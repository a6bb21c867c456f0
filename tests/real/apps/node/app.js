// The openai npm package: a streamed response, from the first model that is listed.
import { readFileSync } from "node:fs";
import OpenAI from "openai";

const client = new OpenAI();
const text = readFileSync(0, "utf8");
const [model] = (await client.models.list()).data;
const stream = client.responses.stream({
  model: model.id,
  instructions: "Be brief.",
  input: `What is the capital of ${text}?`,
  temperature: 0,
  max_output_tokens: 30,
});
stream.on("response.output_text.delta", (event) => process.stdout.write(event.delta));
await stream.finalResponse();
