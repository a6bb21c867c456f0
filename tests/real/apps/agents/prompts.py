INSTRUCTIONS = "You are an atlas. Be brief."
QUESTION = "What is the capital of {text}?"
