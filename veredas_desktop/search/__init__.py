"""Finding pages by their words, and ranking passages for a question. No chat model is involved."""
