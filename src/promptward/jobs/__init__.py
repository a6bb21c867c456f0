"""One module for each thing that a user asks for. `promptward` lists the public names."""
